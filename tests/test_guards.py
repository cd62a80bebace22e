"""Each bad rule here would be in the table, and still must never be offered. Its neighbour shows what may be."""

import pytest


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Take 20 tablets.", "20 > some"),
        ("Take twenty tablets.", "twenty > some"),
        ("Take 5 milligrams.", "milligrams > grams"),
        ("Pay it annually.", "annually > monthly"),
        ("Wait several days.", "several > three"),
        ("Reply within 30 days.", "within > in"),
        ("She met the Principal today.", "principal > head"),
        ("Principal Okoro spoke.", "principal > main"),
        ("Department of Social Assistance", "assistance > help"),
        ("He said “please commence the work” to us.", "commence > start"),
        ("He said 'please commence the work' to us.", "commence > start"),
        ("Open https://example.org/commence now.", "commence > start"),
        ("You must not drive.", "not >"),
        ("You shall pay.", "shall > will"),
        ("Our liability shall be limited to the fee.", "shall > must"),
        ("This clause shall not apply to you.", "shall > must"),
        ("No member shall vote twice.", "shall > must"),
        ("You should pay.", "should > must"),
        ("You may pay.", "may > must"),
        ("You are not required to pay.", "required to > must"),
        ("Pay a minimum of ten.", "a minimum of > at most"),
        ("Wait at least a day.", "least > once"),
        ("Wash prior to eating.", "prior to > after"),
        ("Pay unless we agree.", "unless > if"),
        ("Call in the event that it leaks.", "in the event that > when"),
        ("It failed owing to rust.", "owing to > with"),
        ("All staff except nurses may go.", "except > and"),
        ("We value skills and competencies.", "competencies > skills"),
        ("She has hypertension (a kind of high blood pressure).", "hypertension > high blood pressure"),
        ("This is called oedema.", "oedema > swelling"),
        ("The annual percentage rate (APR) is fixed.", "annual > yearly"),
        ("It is, however, late.", "however >"),
        ("Bring it (if needed) today.", "( if > if"),
        ("Items that are not a bonus count.", "that are >"),
        ("It is a tool that is part of a set.", "that is >"),
        ("Reply within one month.", "within > in"),
        ("Wait 1 minute.", "minute > tiny"),
        ("It does not necessarily cover theft.", "necessarily >"),
        ("Get prior consent.", "prior consent > approval"),
        ("It shows as early as 6 weeks.", "as early as >"),
        ("Do you get Housing Assistance?", "assistance > help"),
        ("The tenant, of course, must pay.", "of course , >"),
        ("It is an actual $5 fee.", "actual >"),
        (
            "The tenant must pay the whole of the monthly rent on time, especially",
            ", especially > . this is also very true",
        ),
        ("Other information on the bill shows the fee.", "information > details"),
        ("Send this information.", "information > details"),
        ("A cafe and some other shops opened.", "some other > another"),
        ("It is a place to store code in one location.", "location > place"),
        ("It binds any person or company.", "any person > anyone"),
        ("We ask our users to follow the rules, so the site does not fill up with spam.", ", so > . so"),
        ("Keep the majority safe.", "majority > the most"),
    ],
)
def test_a_harmful_swap_is_never_offered(offered, text, rule):
    assert offered(text, rule) == []


@pytest.mark.parametrize(
    ("text", "rule", "expected"),
    [
        ("Pay it annually.", "annually > each year", "Pay it each year."),
        ("Items that are sold here count.", "that are >", "Items sold here count."),
        ("Ask us for information.", "information > details", "Ask us for details."),
        ("Stay within the grounds.", "within > in", "Stay in the grounds."),
        ("He said “go” to commence it.", "commence > start", "He said “go” to start it."),
        ("The nurses' rota will commence soon.", "commence > start", "The nurses' rota will start soon."),
        ("You shall not drive.", "shall > must", "You must not drive."),
        ("You are not required to pay.", "are not required to > do not have to", "You do not have to pay."),
        ("Pay a minimum of ten.", "a minimum of > at least", "Pay at least ten."),
        ("Wash prior to eating.", "prior to > before", "Wash before eating."),
        ("Call in the event that it leaks.", "in the event that > if", "Call if it leaks."),
        ("The dose is insufficient.", "insufficient > not enough", "The dose is not enough."),
        ("We are unable to come.", "are unable to > cannot", "We cannot come."),
        ("Should you require help, call.", "should you require > if you need", "If you need help, call."),
    ],
)
def test_the_same_sense_may_be_put_in_other_words(offered, text, rule, expected):
    assert offered(text, rule) == [expected]


SPLITS = (", and > .", "and > . it", "and > . they", "and > . she", "; > .", ", but > . but", ", which > . it")


@pytest.mark.parametrize(
    "text",
    [
        "If the tenant pays the rent late, the lease ends that day, and the landlord keeps the deposit.",
        "The lease ends on that very day, and the landlord keeps the deposit unless a court says so.",
        "The report says that the old bridge is safe, and the council will open it again soon.",
        "The clerk opens all the new letters, stamps each of them, and the rest goes to the store.",
        "You must bring these things: a form that you have signed; a bill that shows your address.",
        "Although the old bridge was closed for many years, and the town was very hard to reach.",
        "The old clinic (it opens at nine each day, and it shuts at five each day) is near here.",
        "We sell all kinds of fresh apples, pears, plums, and cherries from the farms near the town.",
        "I work as a nurse at the clinic in town, but write these notes in my own time.",
        "But deaths from the disease have fallen each year, but the number of new cases is rising.",
        "Do not take this strong medicine and drive a car on the same day.",
        "Tenants may paint the walls of the flat and hang pictures in all of the rooms.",
        "The new store that opened last month is owned by Marks and Spencer and Sons sell food.",
        "The shop on the corner shuts at 5 p.m., and we go home soon after that.",
        "It rained hard, and we went home.",
    ],
)
def test_no_split_parts_a_condition_a_list_or_a_bracket(offered, text):
    assert offered(text, *SPLITS) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The old bridge was closed for many years, and the town was very hard to reach.",
            "The old bridge was closed for many years. The town was very hard to reach.",
        ),
        (
            "The records were kept in a cellar for many years and have survived two floods there.",
            "The records were kept in a cellar for many years. They have survived two floods there.",
        ),
        (
            "The drug lowers the pressure in the eye and is given as drops each night.",
            "The drug lowers the pressure in the eye. It is given as drops each night.",
        ),
    ],
)
def test_a_split_leaves_two_sentences_whose_pronoun_agrees(offered, text, expected):
    assert offered(text, *SPLITS) == [expected]


@pytest.mark.parametrize(
    ("aside", "dropped"),
    [
        ("a soft white paste", True),
        ("5 mg", False),
        ("one tablet", False),
        ("if it itches", False),
        ("where needed", False),
        ("forbidden for children", False),
        ("never on cuts", False),
        ("risk of burns", False),
        ("made by Okoro", False),
        ("at most a thin layer", False),
    ],
)
def test_an_aside_goes_only_when_asked_and_only_if_it_is_harmless(offered, aside, dropped):
    text = f"Put the cream ({aside}) on your dry skin."
    assert offered(text, drop_asides=True) == ["Put the cream on your dry skin."] * dropped
    assert offered(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Please bring your own passport, a photo, and the signed form to us.", []),
        ("Some drugs in this group, such as aspirin, thin the blood.", ["Some drugs in this group thin the blood."]),
    ],
)
def test_an_item_of_a_list_or_a_main_verb_is_no_aside(offered, text, expected):
    assert offered(text, drop_asides=True) == expected
