"""The shipped bundle, through the Python interface."""

import json
import os
import re
from itertools import chain, combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editnts import EditNTSError

HARD = [
    "The tenant shall notify the landlord prior to commencing any alterations, and the landlord will respond promptly.",
    "In the event that you experience dyspnea, discontinue the medication and seek assistance immediately.",
    "The device utilizes approximately 40 watts in order to maintain the required temperature (a constant warmth).",
    "Individuals who reside in the vicinity are entitled to request additional information; however, a fee is payable.",
    "The majority of the employees subsequently purchased a substantial number of shares in the enterprise.",
]
FREE_FOR_ALL = {"level": "strong", "weights": {"add": 1e9, "delete": 1e9}}


def check_trace(text, result, unit=lambda text: text):
    assert "".join(edit.text for edit in result.edits if edit.op != "ADD") == text
    assert "".join(edit.text for edit in result.edits if edit.op != "DELETE") == result.text
    at = 0
    for edit in result.edits:
        assert edit.text
        assert (edit.start, edit.end) == (at, at + (edit.op != "ADD") * len(unit(edit.text)))
        assert (edit.change is None) == (edit.confidence is None) == (edit.op == "KEEP")
        at = edit.end
    assert re.findall(r"[\r\n]", result.text) == re.findall(r"[\r\n]", text)


def words(results):
    return [re.findall(r"\w+", result.text.lower()) for result in results]


def test_hard_text_gets_plainer(simplifier):
    result = simplifier.simplify(HARD[0])
    assert result.text.startswith("The tenant must ")
    assert "the landlord before starting any changes. The landlord" in result.text
    assert result.readability.after.fkgl < result.readability.before.fkgl - 3
    assert [(sentence.status, sentence.start, sentence.end) for sentence in result.sentences] == [
        ("simplified", 0, len(HARD[0]))
    ]


@pytest.mark.parametrize("text", ["", " \r\n", "The cat sat on the mat.", "Call us if you need help.", "We open at 9."])
def test_empty_and_plain_text_come_back_untouched(simplifier, text):
    result = simplifier.simplify(text)
    assert result.text == text
    assert all(sentence.status == "unchanged" for sentence in result.sentences)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("Il commence à utiliser une assistance dans la résidence.", "not_english"), ("We utilize it " * 150, "too_long")],
)
def test_a_skipped_sentence_says_why(simplifier, text, reason):
    result = simplifier.simplify(text, **FREE_FOR_ALL)
    assert (result.text, [(s.status, s.reason) for s in result.sentences]) == (text, [("skipped", reason)])


fragments = st.sampled_from(
    [*" ".join(HARD).split(), *"\n \r\n \n\n - * ** ` <b> </b> &amp; “ ” ( ) 😀 {x} . A an".split(" ")]
)
documents = st.lists(st.tuples(fragments | st.text(max_size=3), st.sampled_from([" ", " ", " ", ""])), max_size=30)


@settings(max_examples=200)
@given(
    documents.map(lambda pairs: "".join(chain(*pairs))),
    st.sampled_from(["text", "markdown", "html", "lines"]),
    st.sampled_from([{}, FREE_FOR_ALL, {"glossary": {"the": "", "fee": "a *charge*", "tenant shall": "you must"}}]),
)
def test_the_trace_replays_any_text(simplifier, text, format, options):
    result = simplifier.simplify(text, format=format, offsets="utf16", alternatives=1, program=True, **options)
    check_trace(text, result, lambda piece: piece.encode("utf-16-le")[::2])


@pytest.mark.skipif("EDITNTS_DATA" not in os.environ, reason="needs the data folder")
def test_the_samples_keep_their_trace_and_their_facts(simplifier):
    for line in Path(os.environ["EDITNTS_DATA"], "samples/texts.jsonl").read_text(encoding="utf-8").splitlines():
        sample = json.loads(line)
        for options in {}, FREE_FOR_ALL:
            result = simplifier.simplify(sample["text"], format=sample["format"], **options)
            check_trace(sample["text"], result)
            assert [kept for kept in sample["must_survive"] if kept not in result.text] == []


def test_a_text_gets_the_same_reply_alone_and_in_a_batch(simplifier):
    texts = [*HARD, *(text.replace("the ", "that ") for text in HARD), " ".join(HARD)]
    for beam_size in 1, 4:
        alone = [simplifier.simplify(text, beam_size=beam_size) for text in texts]
        assert simplifier.simplify_many(texts, beam_size=beam_size) == alone


def test_the_program_turns_the_tokens_into_the_output(simplifier):
    result = simplifier.simplify(HARD[0], program=True)
    (sentence,) = result.sentences
    tokens, written = iter(sentence.tokens), []
    for step in sentence.program[:-1]:
        word = step[4:-1] if step.startswith("ADD") else next(tokens)
        written += [word] * (step != "DELETE")
    assert ("".join(written).lower(), sentence.program[-1]) == (result.text.replace(" ", "").lower(), "STOP")


def test_words_that_a_change_keeps_are_keeps(simplifier):
    result = simplifier.simplify("We test zib function here.", glossary={"zib function": "zab function"})
    assert [edit.text for edit in result.edits] == ["We test ", "zib", "zab", " function here."]


def test_every_subset_of_changes_is_well_formed(simplifier):
    result = simplifier.simplify("An additional fee is an essential component, and a subsequent invoice will be sent.")
    numbers = {edit.change for edit in result.edits} - {None}
    assert len(numbers) > 1
    for taken in chain.from_iterable(combinations(numbers, size) for size in range(len(numbers) + 1)):
        text = "".join(e.text for e in result.edits if e.op == "KEEP" or (e.op == "ADD") == (e.change in taken))
        assert not re.search(r"(?i)\ba [aeio]|\ban [^aeiou]|  | [,.]|(?-i:\. [a-z]|^[a-z])|\b(\w+) \1\b", text), text


def test_each_weight_moves_the_output_as_in_the_papers_table_7(simplifier):
    def measure(**weights):
        sources = [re.findall(r"\w+", text.lower()) for text in HARD]
        outputs = words(simplifier.simplify_many(HARD, weights=weights))
        novel = sum(word not in source for source, output in zip(sources, outputs, strict=True) for word in output)
        return novel, sum(map(len, outputs))

    novel, length = measure()
    assert measure(add=10)[0] > novel > measure(keep=10)[0]
    assert measure(delete=10)[1] < length


def test_only_the_weights_ratios_count_and_they_are_clamped(simplifier):
    def texts(**weights):
        return [result.text for result in simplifier.simplify_many(HARD, weights=weights)]

    assert texts(add=7, keep=7, delete=7) == texts()
    assert texts(add=1e300, keep=1e-300, delete=1e-300) == texts(add=100)


def test_levels_are_ordered(simplifier):
    counts = [
        sum(edit.op == "DELETE" for result in simplifier.simplify_many(HARD, level=level) for edit in result.edits)
        for level in ("light", "standard", "strong")
    ]
    assert counts[0] < counts[1] < counts[2]


def test_protect_holds_at_any_level_and_beats_the_glossary(simplifier):
    text = "Utilize the form PRIOR\n  to the appointment."
    assert "PRIOR" in simplifier.simplify(text, protect=["prior to"], glossary={"prior": "x"}, **FREE_FOR_ALL).text
    assert simplifier.simplify("Utilize it.", protect=["UTILIZE"], **FREE_FOR_ALL).text == "Utilize it."
    assert simplifier.simplify("Utilize it.", protect=["utili"]).text == "Use it."


def test_the_glossary_is_always_applied_and_mended(simplifier):
    text = "Oedema? It is an oedema-like sign, not https://example.org/oedema. We utilize it."
    result = simplifier.simplify(text, glossary={"OEDEMA": "swelling", "utilize": "draw on"}, level="light")
    assert result.text == "Swelling? It is a swelling-like sign, not https://example.org/oedema. We draw on it."
    assert {edit.confidence for edit in result.edits} == {None, 1}


@pytest.mark.parametrize(
    ("text", "glossary", "expected"),
    [
        ("Take 2.5 mg, not 5 mg.", {"5 mg": "one pill"}, "Take 2.5 mg, not one pill."),
        ("We can, but you can't.", {"can": "may"}, "We may, but you can't."),
        ("It is a very old rule.", {"very": ""}, "It is an old rule."),
        ("Kindly zap it.", {"kindly": "", "zap": "use"}, "Use it."),
        ("Look for oedema/rash.", {"oedema": "swelling", "rash": "spots"}, "Look for swelling/spots."),
        ("Basically, we agree.", {"basically": ""}, "We agree."),
        ("Buy pens, ink, etc.", {"etc.": "and so on"}, "Buy pens, ink, and so on."),
        ('He said, "Oedema is bad."', {"oedema": "swelling"}, 'He said, "Swelling is bad."'),
    ],
)
def test_glossary_terms_keep_their_surroundings_whole(simplifier, text, glossary, expected):
    assert simplifier.simplify(text, glossary=glossary, level="light").text == expected


def test_two_sentences_never_take_the_same_space(simplifier):
    text = "Go. See\nbelow. See\nbelow."
    check_trace(text, simplifier.simplify(text, glossary={"see below.": "Next."}))


def test_alternatives_differ_and_have_their_own_traces(simplifier):
    result = simplifier.simplify("Hello. " + HARD[0], alternatives=3)
    plain, hard = result.sentences
    assert plain.alternatives == []
    assert len({result.text.removeprefix("Hello. "), HARD[0], *(other.text for other in hard.alternatives)}) == 5
    numbers = [{edit.change for edit in other.edits} - {None} for other in [result, *hard.alternatives]]
    assert sum(map(len, numbers)) == len(set().union(*numbers))
    for other in hard.alternatives:
        assert "".join(edit.text for edit in other.edits if edit.op != "ADD") == HARD[0]
        assert other.edits[0].start == hard.start


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        (
            "markdown",
            "**Utilize** `utilize` [prior to](utilize) {utilize}.",
            "**Use** `utilize` [before](utilize) {utilize}.",
        ),
        ("html", '<p title="utilize">We <b>utilize</b> A&amp;E.</p>', '<p title="utilize">We <b>use</b> A&amp;E.</p>'),
        ("text", "- Wash prior\r\n  to eating.\r\n- WE UTILIZE SOAP.", "- Wash before\r\n  eating.\r\n- WE USE SOAP."),
    ],
)
def test_only_prose_changes(simplifier, format, text, expected):
    assert simplifier.simplify(text, format=format).text == expected


@pytest.mark.parametrize(
    ("text", "options", "field"),
    [
        (b"bytes", {}, "text"),
        ("\ud800", {}, "text"),
        ("", {"weights": {"add": 0}}, "weights.add"),
        ("", {"weights": {"keep": float("nan")}}, "weights.keep"),
        ("", {"beam_size": 9}, "beam_size"),
        ("", {"protect": "word"}, "protect"),
        ("", {"levle": "light"}, "levle"),
    ],
)
def test_bad_input_names_its_field(simplifier, text, options, field):
    with pytest.raises(EditNTSError, match=f"^{field}: "):
        simplifier.simplify(text, **options)
