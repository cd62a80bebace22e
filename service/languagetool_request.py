"""Reads a request of LanguageTool's HTTP API. Add-ons send many fields of their own, and those are passed over."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from editnts.model.options import Options, field_name
from editnts.service.errors import Refusal

MAX_FIELDS = 100
_ENGLISH = re.compile(r"en(?:[-_]([a-z]{2}))?(?:-[a-z0-9-]{1,20})?", re.IGNORECASE)
_LIST = "Separated by commas."
_OPTIONS = {"picky": Options(level="strong"), "default": Options()}


class CheckForm(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    text: str = Field(default="", description="Send this or data.", examples=["Discontinue the medication."])
    data: str = Field(default="", description='JSON: {"annotation": [{"text": "A"}, {"markup": "<b>"}]}.')
    language: str = Field(default="auto", description="auto, en, or a variant such as en-GB.")
    preferred_variants: str = Field(default="", description=_LIST)
    level: str = Field(default="default", description="picky is the level strong.")
    mode: str = Field(default="all", description="textLevelOnly gets no matches.")
    api_key: str = ""
    enabled_rules: str = Field(default="", description=_LIST)
    disabled_rules: str = Field(default="", description=_LIST)
    enabled_categories: str = Field(default="", description=_LIST)
    disabled_categories: str = Field(default="", description=_LIST)
    enabled_only: str = Field(default="false", description="true or false.")

    def options(self) -> Options:
        return _OPTIONS.get(self.level, _OPTIONS["default"])

    def language_code(self) -> str:
        automatic = self.language.lower() in ("auto", "")
        for code in [*_items(self.preferred_variants), "en-US"] if automatic else [self.language]:
            if english := _ENGLISH.fullmatch(code):
                return f"en-{english[1].upper()}" if english[1] else "en"
        raise Refusal("bad_request", "only English is checked. Use auto, en, or a code such as en-GB.", "language")

    def enables(self, rule: str, category: str) -> bool:
        # The browser add-on asks for sentence rules and whole-text rules apart, and shows the matches of both.
        if self.mode == "textLevelOnly" or rule in _items(self.disabled_rules):
            return False
        if rule in _items(self.enabled_rules):
            return True
        if self.enabled_only.lower() not in ("true", "yes"):
            return category not in _items(self.disabled_categories)
        if not self.enabled_rules and not self.enabled_categories:
            raise Refusal("bad_request", "needs enabledRules or enabledCategories", "enabledOnly")
        return category in _items(self.enabled_categories)


def _items(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def read_form(query: bytes, body: bytes) -> CheckForm:
    """As on LanguageTool's own server, a field may also stand in the address."""
    try:
        fields = parse_qsl(
            b"&".join(filter(None, (query, body))).decode(),
            keep_blank_values=True,
            errors="strict",
            max_num_fields=MAX_FIELDS,
        )
    except UnicodeDecodeError:
        raise Refusal("bad_request", "The form is not UTF-8.") from None
    except ValueError:
        raise Refusal("bad_request", f"The form has over {MAX_FIELDS} fields. Is its text URL-encoded?") from None
    return CheckForm.model_validate(dict(fields))


class _Part(BaseModel):
    text: str | None = None
    markup: str | None = None
    interpret_as: str | None = Field(default=None, alias="interpretAs")


class _Data(BaseModel):
    text: str | None = None
    annotation: list[_Part] = Field(default=[], fail_fast=True)


class _Run(NamedTuple):
    """Text with no markup in it."""

    start: int
    end: int
    """In the prose."""
    source_start: int


class MarkedText:
    """A client's text with its markup (`source`), and as a reader sees it (`prose`)."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self.source = "".join(part.text or part.markup or "" for part in parts)
        self.prose = "".join(part.text or part.interpret_as or "" for part in parts)
        self._runs = [_Run(0, 0, 0)]
        at = source_at = 0
        for part in parts:
            at += len(part.text or part.interpret_as or "")
            source_at += len(part.text or part.markup or "")
            if part.text:
                self._runs[-1] = self._runs[-1]._replace(end=at)
            elif part.markup or part.interpret_as:
                self._runs.append(_Run(at, at, source_at))

    def locate(self, start: int, end: int, new: str) -> int | None:
        """Where a span of the prose starts in the source. None if replacing it would take markup, or leave it empty."""
        run = self._runs[bisect_right(self._runs, start, key=lambda run: run.start) - 1]
        if end > run.end or (len(self._runs) > 1 and (start, end) == (run.start, run.end) and not new.strip()):
            return None
        return run.source_start + start - run.start


def read_text(form: CheckForm) -> MarkedText:
    if (form.text and form.data) or not (form.data or "text" in form.model_fields_set):
        raise Refusal("bad_request", "Send either text or data, in a URL-encoded form.")
    if not form.data:
        return MarkedText([_Part(text=form.text)])
    try:
        data = _Data.model_validate_json(form.data)
    except ValidationError as error:
        first = error.errors(include_url=False, include_context=False, include_input=False)[0]
        raise Refusal("bad_request", first["msg"], field_name(("data", *first["loc"]))) from None
    if (data.text is None) != ("annotation" in data.model_fields_set):
        raise Refusal("bad_request", "needs either text or annotation", "data")
    for index, part in enumerate(data.annotation):
        if (part.text is None) == (part.markup is None) or (part.text is not None and part.interpret_as):
            message = "needs either text or markup, and only markup takes interpretAs"
            raise Refusal("bad_request", message, f"data.annotation.{index}")
    return MarkedText(data.annotation or [_Part(text=data.text)])
