"""Putting changes back: exact examples, then the invariants on generated documents."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from editnts.model.documents import blocks
from editnts.model.options import Format

FORMATS: list[Format] = ["text", "lines", "markdown", "html"]
QUICK = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def apply(source: str, replacements: list[tuple[int, int, str]]) -> str:
    for start, end, new in sorted(replacements, reverse=True):
        source = source[:start] + new + source[end:]
    return source


@pytest.mark.parametrize(
    ("format", "source", "old", "new", "expected"),
    [
        ("text", "Go prior to noon.", "prior to", "before", "Go before noon."),
        ("text", "Go prior\r\n  to noon.", "prior\nto", "before", "Go before\r\n  noon."),
        ("text", "Go prior\nto 5 May.", "prior\nto", "before", "Go\nbefore 5 May."),
        ("text", "It is in\nexcess, sir.", "in\nexcess", "too much", "It is too\nmuch, sir."),
        ("text", "We hereby\nagree.", "hereby\n", "", "We\nagree."),
        ("text", "We\nhereby agree.", "hereby ", "", "We\nagree."),
        ("text", "We\nhereby\nagree.", "hereby\n", "", None),
        ("text", "We left,\nand the sun set.", ",\nand the", ". The", "We left.\nThe sun set."),
        ("text", "See page 12, and the map.", ", and the", ". The", "See page 12. The map."),
        ("text", "Pay about 12 pounds.", "about ", "", "Pay 12 pounds."),
        ("text", "Ask {name} now.", "Ask \ufffc", "Tell \ufffc", "Tell {name} now."),
        ("text", "Ask {name} now.", "\ufffc ", "", None),
        ("lines", "a b", "b", "c\nd", "a c d"),
        ("markdown", "We left, and **the sun** set.", ", and the", ". The", "We left. **The sun** set."),
        ("markdown", "We **left** and it set.", " and it", ". It", "We **left**. It set."),
        ("markdown", "> Go prior\n> to noon.", "prior\nto", "before", "> Go before\n> noon."),
        ("markdown", "We **utilise** it.", "utilise", "make use of", "We **make use of** it."),
        ("markdown", "We **hereby** agree.", "hereby ", "", None),
        ("markdown", "We *do hereby* agree.", "hereby ", "", "We *do* agree."),
        ("markdown", "Please **go**.", "Please go", "Go", "**Go**."),
        ("markdown", "`x` runs.", "", "The ", "The `x` runs."),
        ("markdown", "**Go** now.", "", "Please ", "Please **Go** now."),
        ("markdown", "<!-- a --> *b*", "", "So ", "<!-- a --> So *b*"),
        ("markdown", "a**b**c", "b", "(b)", None),
        ("markdown", "[Terms](u) apply.", "Terms", "Rules", "[Rules](u) apply."),
        ("markdown", "[Terms] apply.\n\n[terms]: u", "Terms", "Rules", None),
        ("markdown", "[Terms][t] apply.\n\n[t]: u", "Terms", "Rules", "[Rules][t] apply.\n\n[t]: u"),
        ("markdown", "A dose.", "dose", "*big* <b> [x]", "A \\*big\\* \\<b> \\[x\\]."),
        ("markdown", "A\ndose here.", "dose", "1. dose", "A\n1\\. dose here."),
        ("markdown", "Page\n1, and the map.", ", and the", ". The", None),
        ("markdown", "A\nvery - odd one.", "very ", "", None),
        ("html", "<p>The firm&rsquo;s aim</p>", "The firm’s", "Our team’s", "<p>Our team&rsquo;s aim</p>"),
        ("html", "<p>Tea &amp; cake</p>", "&", "and", None),
        ("html", "<p>Go prior&nbsp;to it</p>", "prior\xa0to", "before", "<p>Go before&nbsp;it</p>"),
        ("html", "<p>A dose</p>", "dose", "<b> & c", "<p>A &lt;b&gt; &amp; c</p>"),
        ("html", "<b>We</b> do hereby <i>go</i>", "hereby ", "", "<b>We</b> do <i>go</i>"),
        ("html", "<b>We</b> hereby <i>go</i>", " hereby", "", "<b>We</b> <i>go</i>"),
        ("markdown", "`a` is hereby `b`", "hereby ", "", "`a` is `b`"),
        ("text", "Two (or more), however, left.", ", however,", "", "Two (or more) left."),
        ("html", "We <a href=x>hereby</a> go", "hereby ", "", None),
    ],
)
def test_place(format: Format, source: str, old: str, new: str, expected: str | None) -> None:
    block = next(blocks(source, format))
    start = block.text.index(old)
    placed = block.place(start, start + len(old), new)
    assert (placed if placed is None else apply(source, placed)) == expected


def test_markup_splits_a_placement() -> None:
    (block,) = blocks("Go, and **the** end", "markdown")
    assert block.place(2, 11, ". The") == [(2, 8, ". "), (10, 13, "The")]


WORDS = ["one", "two", "three four", "five six seven", "1", "x,", "(y)", "end."]
MARKUP = [
    *["**a b**", "*a*", "_c d_", "~~e f~~", "***g h***", "*i **j** k*", "[l m](u)", "[ref]", "`n`", "![o](u)", "{p}"],
    *["<b>q r</b>", "<code>s</code>", "<br>", "<p>", "<!-- t -->", "&amp;", "&copy", "\\*", "$u$"],
    *"*_[]<>-#|\\!=`",
]
GAPS = [" "] * 8 + ["", "", "\n", "\r\n  ", "  \n", "\n\n", "\n> ", "\n- ", "\n# ", "\n|-|-|\n"]
WORDINGS = [
    "",
    "",
    "",
    "new",
    "new words",
    "new ",
    " new",
    ". New",
    ",",
    "2",
    "1. a",
    "- a",
    "*a*",
    "<i>",
    "(a)",
    "a!",
    "#",
]
documents = st.lists(st.tuples(st.sampled_from(WORDS * 4 + MARKUP), st.sampled_from(GAPS)), max_size=14).map(
    lambda parts: "".join(word + gap for word, gap in parts) + "\n\n[ref]: u\n"
)


def tree(source: str, format: Format) -> object:
    if format == "markdown":
        tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
        flat = [token for parent in tokens for token in [parent, *(parent.children or [])]]
        return [(token.type, token.attrs) for token in flat if token.type != "text"]
    return re.findall(r"<[a-z/!][^<>]*>", source) if format == "html" else None


@pytest.mark.parametrize("format", FORMATS)
@QUICK
@given(
    source=st.text() | documents | st.lists(st.sampled_from([*MARKUP, *GAPS, *"a\0\t\x85\ufffc\ufeff"])).map("".join)
)
def test_any_text_is_read_in_order(format: Format, source: str) -> None:
    spans = [(0, 0)]
    for block in blocks(source, format):
        assert block.text == block.text.strip() != ""
        for at, character in enumerate(block.text):
            start, end = block.locate(at, at + 1)
            assert start < end <= len(source)
            if character.isalpha() and source[start] != "&":
                assert source[start:end] == character
            if (start, end) != spans[-1]:
                spans.append((start, end))
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


@pytest.mark.parametrize("format", FORMATS)
@QUICK
@given(source=documents, data=st.data())
def test_any_subset_of_placements_keeps_the_tree_and_the_lines(
    format: Format, source: str, data: st.DataObject
) -> None:
    chosen: list[tuple[int, int, str]] = []
    for block in blocks(source, format):
        cuts = [0, *(token.end() for token in re.finditer(r"\w+|\W", block.text))]
        index = 0
        while index < len(cuts):
            last = min(index + data.draw(st.integers(0, 4)), len(cuts) - 1)
            placed = block.place(cuts[index], cuts[last], data.draw(st.sampled_from(WORDINGS)))
            if placed and (not chosen or chosen[-1][1] <= placed[0][0]) and data.draw(st.integers(0, 3)) < 3:
                assert all(before[1] <= after[0] for before, after in pairwise(placed))
                chosen += placed
            index = max(last, index + 1)
    edited = apply(source, chosen)
    assert tree(edited, format) == tree(source, format), edited
    assert re.findall(r"\r\n?|\n", edited) == re.findall(r"\r\n?|\n", source)
    assert [bool(line.strip()) for line in edited.split("\n")] == [bool(line.strip()) for line in source.split("\n")]
