"""The reply: the plain text, and the trace of edits that leads to it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["simplified", "unchanged", "skipped"]


def _absent(value: object) -> bool:
    return value is None


class Edit(BaseModel):
    """KEEP and DELETE texts, joined, are the input. KEEP and ADD texts, joined, are the output."""

    op: Literal["KEEP", "DELETE", "ADD"]
    text: str
    start: int = Field(description="Where the edit starts in the input.")
    end: int = Field(description="Where it ends. An ADD ends where it starts.")
    change: int | None = Field(
        default=None, exclude_if=_absent, description="Edits with one number stand or fall together."
    )
    confidence: float | None = Field(
        default=None, exclude_if=_absent, description="The probability that the change is right."
    )


class Alternative(BaseModel):
    """Another wording of one sentence, with edits that cover just that sentence."""

    text: str
    edits: list[Edit]


class SentenceReport(BaseModel):
    start: int
    end: int
    status: Status
    reason: str | None = Field(description="Why a sentence was skipped, such as not_english or too_long.")
    tokens: list[str] | None = Field(default=None, exclude_if=_absent)
    program: list[str] | None = Field(default=None, exclude_if=_absent)
    alternatives: list[Alternative] | None = Field(default=None, exclude_if=_absent)


class Remaining(BaseModel):
    """Something that is still hard in the output, for a person to mend."""

    kind: Literal["hard_word", "long_sentence"]
    start: int = Field(description="Where it starts in the input.")
    end: int


class Grade(BaseModel):
    fkgl: float | None = Field(description="Flesch-Kincaid grade level of the English prose; null if there is none.")


class Readability(BaseModel):
    before: Grade
    after: Grade


class Result(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    text: str
    edits: list[Edit]
    sentences: list[SentenceReport]
    remaining: list[Remaining] = Field(default=[], description="In text order; a sentence comes before its words.")
    readability: Readability
    model: str = Field(description="The bundle's name and version.")
