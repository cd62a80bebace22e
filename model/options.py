"""The options of a request, checked in one place for the service, the command and Python."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from editnts.model.errors import InputError

Level = Literal["light", "standard", "strong"]
Format = Literal["text", "markdown", "html", "lines"]
Device = Literal["auto", "cpu", "cuda"]

CACHE_SENTENCES = 4096
MAX_BEAM_SIZE = 8
MAX_ALTERNATIVES = 4
MAX_TERM_LENGTH = 200


def check_unicode(text: str) -> str:
    """Refuses what JSON can spell but UTF-8 cannot hold."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"holds a lone surrogate at offset {error.start}") from None
    return text


Text = Annotated[str, Field(strict=True), AfterValidator(check_unicode)]
Term = Annotated[str, Field(strict=True, max_length=MAX_TERM_LENGTH, pattern=r"\S")]
Wording = Annotated[str, Field(strict=True, max_length=MAX_TERM_LENGTH, pattern=r"^[^\r\n]*$")]
Weight = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]


class Weights(BaseModel):
    """How much each operation is favoured. Only the ratios count, and they are clamped to 100."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    add: Weight = 1.0
    keep: Weight = 1.0
    delete: Weight = 1.0


class Options(BaseModel):
    """Everything in a request but its text."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    level: Level = Field(
        default="standard", description="light: only the surest changes. strong: freer; may drop an aside."
    )
    format: Format = Field(default="text", description="lines is one sentence a line.")
    weights: Weights = Weights()
    beam_size: Annotated[int, Field(strict=True, ge=1, le=MAX_BEAM_SIZE)] | None = Field(
        default=None, description="1 is greedy. The default is the bundle's."
    )
    protect: list[Term] = Field(default=[], description="Words and phrases that stay as they are.")
    glossary: dict[Term, Wording] = Field(default={}, description="House style, always applied. protect wins.")
    alternatives: int = Field(
        default=0, strict=True, ge=0, le=MAX_ALTERNATIVES, description="Other wordings per sentence."
    )
    program: bool = Field(
        default=False, strict=True, description="Also return each sentence's tokens and edit program."
    )
    offsets: Literal["codepoint", "utf16"] = Field(default="codepoint", description="The unit of start and end.")


def field_name(location: tuple[int | str, ...]) -> str | None:
    """The dotted name of a field that failed. A glossary's keys are the user's text, so they are left out."""
    return ".".join(map(str, location[:1] if location[:1] == ("glossary",) else location)) or None


def parse_options(fields: Mapping[str, Any]) -> Options:
    try:
        return Options.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(first["msg"], field_name(first["loc"])) from None
