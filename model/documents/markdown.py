"""Reads Markdown's blocks with markdown-it, and finds each one's lines in the source."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from editnts.model.documents.block import Block
from editnts.model.documents.builder import Builder, Excerpt, Span, body_start, line_spans
from editnts.model.documents.dialects import HTML_IN_MARKDOWN, MARKDOWN
from editnts.model.documents.elements import Elements
from editnts.model.documents.html import read_fragment
from editnts.model.documents.limits import Budget, too_tangled
from editnts.model.documents.markdown_inline import Paragraph
from editnts.model.documents.markdown_spans import find_spans

_MAX_MATH_LINES = 100
_TOML_FRONT_MATTER = re.compile(r"\+\+\+[ \t]*\n.*?\n\+\+\+[ \t]*(?=\n|\Z)", re.DOTALL)
# What GitHub shows as a tick box or as an alert's title.
_TASK = re.compile(r"\[[ xX]\][ \t]+")
_ALERT = re.compile(r"\[![A-Za-z]+\]\s*")
_CELLS = ("th_open", "td_open")


class _Leaf(NamedTuple):
    token: Token
    parent: str
    container: str  # the token before the parent


class _State(StateBlock):
    """Keeps only the tokens that hold text: the rest would take hundreds of megabytes for a long list."""

    def __init__(self, text: str, env: dict[str, Any], budget: Budget) -> None:
        super().__init__(text, _PARSER, env, [])
        self.budget = budget
        self.leaves: list[_Leaf] = []
        self._lists = 0
        self._recent = ("", "")
        self._scratch = Token("", "", 0)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        self.level += nesting
        self.budget.step()
        if tag in ("ul", "ol"):
            self._lists += nesting
        elif ttype in ("th_close", "td_close"):
            self._note_row_start()
        token = self._scratch
        if ttype in ("inline", "html_block"):
            token = Token(ttype, tag, nesting)
            self.leaves.append(_Leaf(token, *self._recent))
        self._recent = (ttype, self._recent[0])
        return token

    @property
    def depth(self) -> int:
        """A list and its item count as one level."""
        return self.level - self._lists

    def _note_row_start(self) -> None:
        """Only now is it known how much of the line is a list's or a quotation's prefix."""
        cell = self.leaves[-1].token
        if cell.content and cell.map:
            line = cell.map[0]
            cell.meta["from_end"] = self.eMarks[line] - self.bMarks[line] - self.tShift[line]
        else:
            self.leaves.pop()


def _count_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    assert isinstance(state, _State)
    state.budget.step(0 if silent else state.depth)
    return False


def _math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The plugin's rule searches without limit from every unclosed "$$"."""
    opening = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith("$$", opening):
        return False
    for line in range(start, min(end, start + _MAX_MATH_LINES)):
        _count_step(state, line, end, True)
        if state.isEmpty(line):
            break
        text = state.src[max(state.bMarks[line], opening + 2) : state.eMarks[line]]
        if "$$" in text:
            if not text.rstrip().endswith("$$"):
                break
            state.line = line + 1
            return True
    return False


def _make_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 1 << 30}).enable("table")
    parser.use(front_matter_plugin).use(footnote_plugin)
    parser.block.ruler.before("fence", "math", _math_block)
    parser.block.ruler.before("front_matter", "count", _count_step, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


_PARSER = _make_parser()


def read_markdown(source: str, max_depth: int) -> Iterator[Block]:
    budget = Budget(len(source), max_depth)
    env: dict[str, Any] = {}
    leaves = _parse(source, env, budget)
    references = env.get("references", {})
    elements = Elements(max_depth)
    for leaf, spans in _locate(source, leaves):
        excerpt = Excerpt(source, spans)
        if leaf.token.type == "html_block":
            yield from read_fragment(source, excerpt, elements, HTML_IN_MARKDOWN)
        else:
            found = find_spans(excerpt.text, references, budget)
            paragraph = Paragraph(Builder(source, excerpt, MARKDOWN), found, elements, bool(references))
            yield from paragraph.blocks(heading=leaf.parent != "paragraph_open")


def _parse(source: str, env: dict[str, Any], budget: Budget) -> list[_Leaf]:
    """The whole block structure comes first, as a link's definition may follow the link."""
    text = source[body_start(source) :].replace("\r\n", "\n").replace("\r", "\n")
    if front_matter := _TOML_FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    state = _State(text, env, budget)
    try:
        _PARSER.block.tokenize(state, 0, state.lineMax)
    except RecursionError:
        raise too_tangled() from None
    return state.leaves


def _locate(source: str, leaves: list[_Leaf]) -> Iterator[tuple[_Leaf, list[Span]]]:
    """Where each line of each leaf is written."""
    lines = list(line_spans(source))
    done = 0
    for leaf in leaves:
        token, spans = leaf.token, []
        assert token.map
        if leaf.parent in _CELLS:
            end = lines[token.map[0]][1]
            written = token.content.replace("|", "\\|")
            start = source.find(written, max(done, end - token.meta["from_end"]), end)
            spans.append((start, start + len(written)))
        else:
            for number, content in enumerate(token.content.removesuffix("\n").split("\n"), token.map[0]):
                # Containers take only prefixes, and a heading's closing hashes cannot hide a later match.
                written = content.lstrip(" \t")
                start = source.rfind(written, *lines[number])
                spans.append((start, start + len(written)))
        if any(start < 0 for start, _ in spans):
            continue
        done = spans[-1][1]
        prefix = {"list_item_open": _TASK, "blockquote_open": _ALERT}.get(leaf.container)
        if prefix and leaf.parent == "paragraph_open" and (label := prefix.match(source, *spans[0])):
            spans[0] = (label.end(), spans[0][1])
        yield leaf, spans
