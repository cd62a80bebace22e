import pytest
from hypothesis import given
from hypothesis import strategies as st

from editnts.model.spelling import respell, variety_of
from editnts.model.terms import Terms
from editnts.model.tokens import tokenize


@pytest.mark.parametrize(
    "tokens",
    [
        ["Dr.", "Lee", "gave", "2.5", "mg", "(", "e.g.", "at", "10:30", ")", "."],
        ["“", "In/Outpatients", "”", "isn’t", "long-term", "…"],
        ["See", "https://example.org/a?b=1,2", ",", "or", "ann@example.org", "."],
        ["👩‍⚕️", "£", "1,200.50", "in", "--dry-run", "setup.py"],
    ],
)
def test_compounds_addresses_and_emoji_are_single_tokens(tokens):
    assert [token.text for token in tokenize(" ".join(tokens))] == tokens


@given(st.text())
def test_tokens_know_their_place_and_cover_all_but_spaces(text):
    at = 0
    for token in tokenize(text):
        assert text[token.start : token.end] == token.text
        assert not text[at : token.start].strip()
        at = token.end
    assert not text[at:].strip()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee saw Mrs. Okoro.", "She takes 2.5 mg.", "It helps."],
        ["Use a statin, e.g. Lipitor, as Ito et al. (2020) advise.", "Then rest."],
        ["He said, “Stop now.”", "“Why?” she asked.", "Nobody knew!"],
        ["See https://example.org/a.b for more.", "Form No. 7 is for In/Outpatients."],
        ["This line is\r\nwrapped.", "So is\nthis one."],
    ],
)
def test_sentence_boundaries(english, sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in english.sentences(text)] == sentences


def test_a_paragraph_longer_than_punkts_window_loses_no_boundary(english):
    text = " ".join(["Dr. Lee wrote this sentence."] * 2000)
    assert [text[start:end] for start, end in english.sentences(text)] == ["Dr. Lee wrote this sentence."] * 2000


def test_punkt_remembers_no_word_of_a_user(english):
    known = len(english._punkt._params.ortho_context)
    list(english.sentences("See e.g. Zxqvnomix and J. Wqzzlt."))
    assert len(english._punkt._params.ortho_context) == known


def test_clitics_get_one_tag(english):
    assert english.tags(["She", "doesn’t", "know", "it's", "late", "."])[:4] == ["PRP", "VBZ", "VB", "VBZ"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Le patient doit consulter un spécialiste avant la prescription.", False),
        ("Die Information ist für alle Patienten relevant.", False),
        ("El personal debe notificar al director general.", False),
        ("Mae'n rhaid i chi ddarparu gwybodaeth ychwanegol cyn dechrau.", False),
        ("请在开始之前提供更多信息。", False),
        ("Пациент должен принять Aspirin.", False),
        ("Discontinue furosemide if hyponatraemia or oliguria supervenes.", True),
        ("Jean de la Fontaine was a fabulist.", True),
        ("ADDITIONAL INFORMATION REQUIRED", True),
    ],
)
def test_english_is_told_from_other_languages(english, text, expected):
    assert english.is_english(tokenize(text)) is expected


def test_spelling_goes_both_ways():
    us, uk = ("color", "center", "organized", "tumors", "anemia", "diarrhea", "size"), (
        "colour", "centre", "organised", "tumours", "anaemia", "diarrhoea", "size")  # fmt: skip
    assert (respell(us, "uk"), respell(uk, "us")) == (uk, us)
    assert [variety_of(text) for text in ("It was authorised.", "It was authorized.", "Pay £5.")] == ["uk", "us", "uk"]


def test_terms_match_whole_words_in_any_case_and_spacing():
    terms = Terms({"heart failure": "a", "heart": "b", "don't": "c"})
    assert list(terms.find("HEART\r\n  Failure, hearty heart-beat. Don’t")) == [
        (0, 16, "a"),
        (25, 30, "b"),
        (37, 42, "c"),
    ]
