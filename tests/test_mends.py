import pytest

from editnts.model.change import article_for


@pytest.mark.parametrize(
    ("text", "rule", "expected"),
    [
        ("Discontinue the pills.", "discontinue > stop", "Stop the pills."),
        ("We need an additional form.", "additional > further", "We need a further form."),
        ("A supplementary fee is due.", "supplementary > extra", "An extra fee is due."),
        ("It is a relatively old car.", "relatively >", "It is an old car."),
        ("Vitamin A assists growth.", "assists > aids", "Vitamin A aids growth."),
        ("PLAN A PERMITS CHANGES.", "permits > allows", "PLAN A ALLOWS CHANGES."),
        ("Please note that the shop is shut.", "please note that >", "The shop is shut."),
        ("Please note that iPhones break.", "please note that >", "iPhones break."),
        ("We hereby agree.", "hereby >", "We agree."),
        ("It is small in size.", "in size >", "It is small."),
        ("It is (relatively small) now.", "relatively >", "It is (small) now."),
        ("It is, in fact, true.", ", in fact , >", "It is true."),
        ("However, it works.", "however , > but", "But it works."),
        ("Warning: Discontinue use.", "discontinue > stop", "Warning: Stop use."),
        ("✅ Utilize the form.", "utilize > use", "✅ Use the form."),
        ("DO NOT TERMINATE THE PLAN.", "terminate > end", "DO NOT END THE PLAN."),
        ("How to Request a Refund", "request > ask for", "How to Ask for a Refund"),
        ("We watch television daily.", "television > TV", "We watch TV daily."),
    ],
)
def test_spacing_articles_and_capitals_are_mended(offered, text, rule, expected):
    assert offered(text, rule) == [expected]


SOUNDS = """an hour, a unit, a one-off, an uncle, an MRI, a NATO, an 18, a 180, an X-ray, a euro, an unimportant,
    a useful, an upset, a TV"""


@pytest.mark.parametrize("phrase", SOUNDS.split(","))
def test_articles_go_by_sound(phrase):
    article, word = phrase.split()
    assert article_for(word) == article


def test_new_words_follow_the_texts_spelling(offered):
    assert offered("Check the hue.", "hue > color", variety="uk") == ["Check the colour."]
    assert offered("Check the hue.", "hue > colour", variety="us") == ["Check the color."]
