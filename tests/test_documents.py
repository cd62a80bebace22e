"""What counts as prose in each format, and where it lies in the source."""

import textwrap

import pytest

from editnts.model.documents import blocks
from editnts.model.errors import InputError
from editnts.model.options import Format


def read(source: str, format: Format) -> list[str]:
    """Each block's text, with "#" before a heading and "@" for an opaque thing."""
    return ["#" * block.heading + block.text.replace("\ufffc", "@") for block in blocks(source, format)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", []),
        ("\ufeffOne goes\r\n  on.\r\n \r\nTwo goes\ron.", ["One goes\non.", "Two goes\non."]),
        ("YOUR RIGHTS\nYou may appeal.", ["#YOUR RIGHTS", "You may appeal."]),
        ("# Fees\nPay now.\n\nRefunds\n=======\nAsk us.", ["#Fees", "Pay now.", "#Refunds", "Ask us."]),
        ("How to pay\nYou can pay by card or in cash.", ["#How to pay", "You can pay by card or in cash."]),
        (
            "Bring:\n- a coat that is\n  warm\n• boots\n(a) food\n2. tea",
            ["Bring:", "a coat that is\nwarm", "boots", "food", "tea"],
        ),
        ("- tea\nThen go home to bed.", ["tea", "Then go home to bed."]),
        ("The rule is set out on page\n12. Read it.", ["The rule is set out on page\n12. Read it."]),
        ("| Day | Dose |\n|---|---|\nMonday\ttwo pills", ["#Day", "#Dose", "#Monday", "#two pills"]),
        (
            "Dear Ms Lee,\nWe agree.\nYours sincerely,\nAl Roy",
            ["#Dear Ms Lee,", "We agree.", "#Yours sincerely,", "#Al Roy"],
        ),
        ("Ann Lee\n12 Mill Lane,\nLeeds", ["#Ann Lee", "#12 Mill Lane,", "#Leeds"]),
        ("He wrote:\n> we will\n> go.\nGood.", ["He wrote:", "we will\ngo.", "Good."]),
        ("Hi {name}, {{ a b }} ${X} %s %(n)d 5% sure, 10%d.", ["Hi @, @ @ @ @ 5% sure, 10%d."]),
    ],
)
def test_text(source: str, expected: list[str]) -> None:
    assert read(source, "text") == expected


@pytest.mark.parametrize("case", [str, str.upper])
def test_a_wrapped_paragraph_is_one_block_at_any_width(case: type[str]) -> None:
    paragraph = case(
        "The North Riding Water Board told Jane Smith in March 2021 that I owed £40, and that the NHS "
        "would not pay. Mrs Smith asked Leeds City Council for help. Nobody replied."
    )
    for width in range(8, 120):
        wrapped = textwrap.fill(paragraph, width, break_long_words=False)
        assert read(wrapped, "text") == [wrapped], width


def test_lines() -> None:
    found = list(blocks("\ufeff- One. Two.\r\n\n  three %s \n", "lines"))
    assert [(block.text, block.one_sentence) for block in found] == [("- One. Two.", True), ("three \ufffc", True)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\ntitle: x\n---\n# A *b* #\n\nC\n-\n", ["#A b", "#C"]),
        ("+++\ntitle = 'x'\n+++\nText.", ["Text."]),
        ('See [the **form**](u "t"), `x`, ![a](b) or <http://a.b>.', ["See the form, @, @ or @."]),
        ("> one  \r\n> two\\\r\nthree", ["one\ntwo\nthree"]),
        ("> [!NOTE]\n> Take care.", ["Take care."]),
        ("- [x] done\n  - ~~not~~ yet\n\n1. a &amp; \\*b", ["done", "not yet", "a & *b"]),
        ("```\ncode\n```\n\n    code\n\n[r]: /u 'title'\n\n$$\n- x\n$$", []),
        ("| a | a |\n|---|---|\n| b \\| c | |", ["#a", "#a", "#b | c"]),
        ("Note[^1] $x_1$ costs $5 or $6.\n\n[^1]: The note.", ["Note@ @ costs $5 or $6.", "The note."]),
        ("Press <kbd>*K*</kbd> <b>now</b>, {{ a *b* }} {my_name}.", ["Press @ now, @ @."]),
        ("> <div>\n> one *x*\n> two</div>", ["one *x*\ntwo"]),
        ('<div translate="no">\n\nNo.\n\n</div>\n\nYes.', ["Yes."]),
        ("a * b snake_case [c] `d", ["a * b snake_case [c] `d"]),
    ],
)
def test_markdown(source: str, expected: list[str]) -> None:
    assert read(source, "markdown") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<!doctype html><title>T</title><h1>A <i>b</i></h1><p>c<p>d", ["#T", "#A b", "c", "d"]),
        ("<p>\n  a <b>b</b> <br>\n c &lt; <code>x<b>y</b></code><img src=a></p>", ["a b\nc < @@"]),
        ("<script>a<p>b</script><style>c</style><pre>d</pre><p translate=NO>e<p>f", ["f"]),
        ("a <svg><title>b</title></svg> <math>c</math> <textarea><p>d</textarea> e", ["a @ @ @ e"]),
        ("<blockquote>a <q>b</q><!-- c --> <span translate='no'>d</span></blockquote>", ["a b @"]),
        ("<table><tr><th>a<td>b<tr><td><p>c</table>d", ["#a", "#b", "c", "d"]),
        ("<p>a <code>b<p>c & d < e <![x]> f <a href='", ["a @", "c & d < e  f"]),
    ],
)
def test_html(source: str, expected: list[str]) -> None:
    assert read(source, "html") == expected


def test_locate() -> None:
    source = "> **Tom** &amp;\r\n> `x` go"
    (block,) = blocks(source, "markdown")
    assert block.text == "Tom &\n\ufffc go"
    spans = [block.locate(start, end) for start, end in [(0, 3), (4, 5), (5, 6), (6, 7), (8, 10), (10, 10)]]
    assert [source[start:end] for start, end in spans] == ["Tom", "&amp;", "\r\n> ", "`x`", "go", ""]


@pytest.mark.parametrize(
    ("format", "opening", "closing"),
    [
        ("text", ">", ""),
        ("markdown", ">", ""),
        ("markdown", "- ", ""),
        ("markdown", "*a ", " a*"),
        ("markdown", "[", "]"),
        ("html", "<b>", ""),
    ],
)
@pytest.mark.parametrize("max_depth", [5, 100])
def test_depth_limit(format: Format, opening: str, closing: str, max_depth: int) -> None:
    assert list(blocks(opening * max_depth + "a" + closing * max_depth, format, max_depth))
    with pytest.raises(InputError, match="nested") as caught:
        list(blocks(opening * (max_depth + 2) + "a" + closing * (max_depth + 2), format, max_depth))
    assert caught.value.field == "text"


@pytest.mark.parametrize("unit", ["<p><b>a", "<li>a", "<tr><td>a", "<dt>a", "<option>a"])
def test_unclosed_tags_are_not_depth(unit: str) -> None:
    assert len(read(unit * 300, "html")) == 300


@pytest.mark.parametrize("source", ["> # a\nb\n" * 2000, ("[" * 150 + "\n\n") * 50, "*a " * 60_000], ids=len)
def test_markdown_that_would_take_too_long_is_refused(source: str) -> None:
    with pytest.raises(InputError, match="tangled"):
        read(source, "markdown")
