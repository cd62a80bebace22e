"""What a reply lists for a person to mend. The changes are given, so that no test rests on the model's choices."""

import pytest

from editnts.model.change import kind_of, make_change
from editnts.model.documents import blocks
from editnts.model.english import English
from editnts.model.errors import FileError
from editnts.model.house_style import HouseStyle
from editnts.model.options import Options
from editnts.model.reading import Reading
from editnts.model.reply import Reply
from editnts.model.sentence import Sentence
from editnts.model.table import Entry
from editnts.training import familiarity


def remaining(english, text, *rules):
    (block,) = blocks(text, "lines")
    reading, reply = Reading(block.text, english), Reply(text, Options())
    entries = [Entry(*(tuple(side.split()) for side in rule.split(">"))) for rule in rules]
    changes = [make_change(reading, reading.words.index(entry.old[0]), entry, kind_of(entry)) for entry in entries]
    free = bytearray(len(text))
    reply.add(Sentence(block, 0, reading, Options(), HouseStyle.of(Options()), "us", free, free, outcomes=[changes]))
    return [text[item.start : item.end] for item in reply.result("").remaining]


@pytest.mark.parametrize(
    ("text", "hard"),
    [
        (
            "Notwithstanding that, you indemnify us if it is contraindicated.",
            "Notwithstanding indemnify contraindicated",
        ),
        ("Everybody organised information on neighbourhoods, colourful toothbrushes and grandchildren.", ""),
        ("Okonkwo met Mr Lien of Escrow Partners in Ljubljana.", ""),
        ("Escrow Partners can take 25mcg, HbA1c, getUserId, kube-proxy or https://a.example/indemnify.", ""),
        ("The lessor's post-operative lien stays.", "lessor lien"),
        ("YOU MUST INDEMNIFY ZORBLAX FOR THIS.", "INDEMNIFY"),
    ],
)
def test_hard_words(english, text, hard):
    assert remaining(english, text) == hard.split()


def test_a_word_remains_only_if_the_output_has_it(english):
    assert remaining(english, "The renal lien is a lien.", "renal>kidney") == ["lien", "lien"]
    assert remaining(english, "The renal lien.", "renal lien>kidney lien") == ["lien"]
    assert remaining(english, "Pay; indemnify us.", ";>.") == ["indemnify"]


def test_each_piece_of_a_split_is_judged_by_its_words_in_the_output(english):
    short, long = "We go " + "far " * 22 + "off", "they walk " + "far " * 23 + "away"
    assert remaining(english, f"{short}.") == []
    assert remaining(english, f"{short}.", "off>from here") == [f"{short}."]
    assert remaining(english, f"{long}.", "away>") == []
    assert remaining(english, f"{short}; {long}.", ";>.") == [f"{long}."]
    assert remaining(english, f"{long}; {short}.", ";>.") == [long]
    assert remaining(english, f"{short}, so go on.", ", so>. So") == []


def test_offsets_are_the_inputs_in_the_unit_asked_for(simplifier):
    text = "😀 `lien` and **lien**: " + "we go and " * 9 + "stop.\n\nDer Hund ist nicht mit uns gegangen."
    found = simplifier.simplify(text, format="markdown", offsets="utf16", protect=["and", "we go"]).remaining
    assert [(item.kind, item.start, item.end) for item in found] == [("long_sentence", 0, 119), ("hard_word", 16, 20)]


def test_the_users_own_terms_are_not_hard(simplifier):
    text = "The escrow and the lien and the furosemide."
    found = simplifier.simplify(text, protect=["Escrow"], glossary={"lien": "lien"}).remaining
    assert [text[item.start : item.end] for item in found] == ["furosemide"]


def test_a_bundle_with_no_familiar_words_finds_no_hard_ones(english):
    older = English({name: value for name, value in english.parameters.items() if name != "familiarity"})
    assert remaining(older, "You indemnify us.") == []


def test_ratings_and_word_families_decide_what_is_familiar(tmp_path, monkeypatch):
    words = ["giraffes", "organise", "organize", "organizing", "statute", "hereby", "mortgage", "okonkwo"]
    monkeypatch.setattr(familiarity, "top_n_list", lambda language, count: words)
    ratings = tmp_path / "ratings.csv"
    ratings.write_bytes(b"\xef\xbb\xbfWord;Level\r\ngiraffe;b1\r\nstatute;4.7\r\nmortgage;5\r\nhereby;1\r\n")
    assert familiarity.familiarity([ratings], []) == {
        "familiar": ["giraffe", "giraffes", "mortgage", "organise", "organize", "organizing"],
        "not_names": ["hereby", "statute"],
    }
    for rows, cause in {"giraffe,easy": "line 2: expected a rating", "": "rates no words"}.items():
        ratings.write_text(f"word,level\n{rows}")
        with pytest.raises(FileError, match=cause):
            familiarity.familiarity([ratings], [])


def test_word_ratings_read_as_people_type_them(tmp_path):
    ratings = tmp_path / "ratings.csv"
    ratings.write_text("word;complexity\ncolour / color;1,5\nstatute;6,0\n")
    assert familiarity._read_ratings([ratings])[0] == {"colour": 1.5, "color": 1.5, "statute": 6}
    ratings.write_text("word;complexity\nstatute;6.5\n")
    with pytest.raises(FileError, match=r"line 2: expected a rating from 1 to 6.* not '6\.5'"):
        familiarity._read_ratings([ratings])
