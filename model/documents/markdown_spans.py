"""Runs markdown-it's inline parser and notes where each rule matched, since its tokens carry no offsets."""

import re
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.parser_inline import ParserInline, RuleFuncInlineType
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from editnts.model.documents.limits import Budget, too_tangled

_MAX_MARKS = 50_000  # in one paragraph; each costs a token of several hundred bytes
_MARK = re.compile(r"[*_~`\[<&$\\]")
_MATH = re.compile(r"\$\$[^$]++\$\$|(?<!\d)\$(?![\s{])[^$`]++(?<![\s\\])\$(?!\d)")
_FOOTNOTE = re.compile(r"\[\^[^\s\[\]]++\](?!\()")


class Found(NamedTuple):
    start: int
    end: int
    rule: str
    tokens: list[Token]


def _matcher(pattern: re.Pattern[str]) -> RuleFuncInlineType:
    """The plugins' own rules for math and footnote marks can take quadratic time."""

    def rule(state: StateInline, silent: bool) -> bool:
        match = pattern.match(state.src, state.pos, state.posMax)
        if match:
            state.pos = match.end()
        return bool(match)

    return rule


def _noted(name: str, rule: RuleFuncInlineType, first: str) -> RuleFuncInlineType:
    def noted(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if state.src[start] not in first:
            return False
        count += bool(state.pending)  # the text before the match becomes a token first
        if not rule(state, silent):
            return False
        if silent or state.tokens is not state.env["tokens"]:  # an image's description is parsed apart
            return True
        found: list[Found] = state.env["found"]
        if name == "link":
            found.append(Found(start, start + 1, "link_open", []))
            found.append(Found(parseLinkLabel(state, start), state.pos, "link_close", []))
        else:
            found.append(Found(start, state.pos, name, state.tokens[count:]))
        return True

    return noted


class _CountedParser(ParserInline):
    def skipToken(self, state: StateInline) -> None:
        state.env["budget"].step(state.level)
        super().skipToken(state)


def _make_parser() -> MarkdownIt:
    # The budget refuses deep nesting; markdown-it's own limit would silently misread it.
    parser = MarkdownIt("commonmark", {"maxNesting": 1 << 30})
    parser.inline = _CountedParser()
    ruler = parser.inline.ruler
    ruler.disable(["linkify", "newline"])
    parser.inline.ruler2.disable("fragments_join")
    for name, rule, first in (
        ("escape", rules_inline.escape, "\\"),
        ("backticks", rules_inline.backtick, "`"),
        ("strikethrough", rules_inline.strikethrough.tokenize, "~"),
        ("emphasis", rules_inline.emphasis.tokenize, "*_"),
        ("link", rules_inline.link, "["),
        ("image", rules_inline.image, "!"),
        ("autolink", rules_inline.autolink, "<"),
        ("html_inline", rules_inline.html_inline, "<"),
        ("entity", rules_inline.entity, "&"),
    ):
        ruler.at(name, _noted(name, rule, first))
    ruler.after("image", "footnote", _noted("footnote", _matcher(_FOOTNOTE), "["))
    ruler.push("math", _noted("math", _matcher(_MATH), "$"))
    return parser


_PARSER = _make_parser()


def find_spans(text: str, references: dict[str, Any], budget: Budget) -> list[Found]:
    """The inline markup of one paragraph, in order."""
    if not _MARK.search(text):
        return []
    if len(text) > _MAX_MARKS and len(_MARK.findall(text)) > _MAX_MARKS:
        raise too_tangled()
    tokens: list[Token] = []
    found: list[Found] = []
    env = {"references": references, "budget": budget, "tokens": tokens, "found": found}
    try:
        _PARSER.inline.parse(text.replace("\0", "\ufffd"), _PARSER, env, tokens)
    except RecursionError:
        raise too_tangled() from None
    depth = 0
    for token in tokens:
        depth += token.nesting
        if token.nesting > 0:
            budget.step(depth)
    return sorted(found, key=lambda span: span.start)
