"""Writes a result as a reply of LanguageTool's HTTP API. Its offsets and lengths count UTF-16 units."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from importlib.metadata import version

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from editnts.model.result import Result
from editnts.model.suggestions import Action, Suggestion, suggestions
from editnts.service.languagetool_request import MarkedText

CONTEXT_REACH = 40
SENTENCE_REACH = 300
"""Every match repeats its sentence, so without a bound a reply could grow as the square of the text."""
VARIANTS = {
    "en": "English",
    "en-US": "English (US)",
    "en-GB": "English (GB)",
    "en-AU": "English (Australian)",
    "en-CA": "English (Canadian)",
    "en-NZ": "English (New Zealand)",
    "en-ZA": "English (South African)",
}
_LAYOUT = re.compile(r"[\t\r\n]")


class _Camel(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
    )


class ListedLanguage(_Camel):
    name: str
    code: str
    long_code: str


class DetectedLanguage(_Camel):
    name: str
    code: str
    confidence: float


class Language(_Camel):
    name: str
    code: str
    detected_language: DetectedLanguage


class Software(_Camel):
    name: str = "editnts"
    version: str = version("editnts")
    build_date: str = ""
    api_version: int = 1
    premium: bool = False
    status: str = ""


class Category(_Camel):
    id: str
    name: str


class Rule(_Camel):
    id: str
    description: str
    issue_type: str = "style"
    category: Category = Category(id="PLAIN_ENGLISH", name="Plain English")


class Replacement(_Camel):
    value: str


class Context(_Camel):
    text: str
    offset: int
    length: int


class Match(_Camel):
    message: str
    short_message: str
    offset: int
    length: int
    replacements: list[Replacement]
    context: Context
    sentence: str
    rule: Rule
    # The specification has none of these three, but LanguageTool sends them and clients read them.
    type: dict[str, str] = {"typeName": "Hint"}
    ignore_for_incomplete_sentence: bool = False
    context_for_sure_match: int = 0


class CheckReply(_Camel):
    software: Software = Software()
    warnings: dict[str, bool] = {"incompleteResults": False}
    language: Language
    matches: list[Match]


LANGUAGES = [ListedLanguage(name=name, code="en", long_code=code) for code, name in VARIANTS.items()]
RULES: dict[Action, Rule] = {
    "replace": Rule(id="EDITNTS_REPLACE", description="Plainer wording"),
    "delete": Rule(id="EDITNTS_DELETE", description="Needless words"),
    "split": Rule(id="EDITNTS_SPLIT", description="Shorter sentences"),
}


def write_check(text: MarkedText, result: Result | None, code: str, actions: Container[Action]) -> bytes:
    """A match at a time, since one long native call would keep the GIL. With no result there are no matches."""
    name, sentences = VARIANTS.get(code, "English"), result.sentences if result else []
    foreign = sum(sentence.reason == "not_english" for sentence in sentences) / max(len(sentences), 1)
    detected = DetectedLanguage(name=name, code=code, confidence=round(1 - foreign, 2))
    empty = CheckReply(language=Language(name=name, code=code, detected_language=detected), matches=[])
    matches = (match.model_dump_json() for match in _matches(text, result, actions)) if result else ()
    return f"{empty.model_dump_json().removesuffix(']}')}{','.join(matches)}]}}".encode()


def _matches(text: MarkedText, result: Result, actions: Container[Action]) -> Iterator[Match]:
    at = offset = 0
    for suggestion in suggestions(text.prose, result.edits):
        start, action = text.locate(suggestion.start, suggestion.end, suggestion.new), suggestion.action
        if start is None or action not in actions:
            continue
        at, offset = start, offset + _units(text.source[at:start])
        yield Match(
            message=f"{suggestion.message}.",
            short_message=RULES[action].description,
            offset=offset,
            length=_units(suggestion.old),
            replacements=[Replacement(value=suggestion.new)],
            context=_context(text.prose, suggestion),
            sentence=_sentence(text.prose, result, suggestion),
            rule=RULES[action],
        )


def _context(prose: str, suggestion: Suggestion) -> Context:
    low, high = max(suggestion.start - CONTEXT_REACH, 0), suggestion.end + CONTEXT_REACH
    before = "..." * (low > 0) + prose[low : suggestion.start]
    text = before + prose[suggestion.start : high] + "..." * (high < len(prose))
    return Context(text=_LAYOUT.sub(" ", text), offset=_units(before), length=_units(suggestion.old))


def _sentence(prose: str, result: Result, suggestion: Suggestion) -> str:
    """A change may take the space before its sentence, so that is the first one to end after the change starts."""
    index = bisect_right(result.sentences, suggestion.start, key=lambda sentence: sentence.end)
    sentence = result.sentences[min(index, len(result.sentences) - 1)]
    low, high = suggestion.start - SENTENCE_REACH, suggestion.end + SENTENCE_REACH
    return prose[max(sentence.start, low) : min(sentence.end, high)]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
