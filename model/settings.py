"""The settings that a recipe gives and its bundle keeps."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from editnts.model.options import MAX_BEAM_SIZE, Level


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NetworkSettings(Section):
    """The defaults are the paper's (section 4.4)."""

    encoder: Literal["bilstm", "transformer"] = "bilstm"
    pretrained: str | None = Field(
        default=None, description="A BERT-style model on the Hugging Face hub, or its folder."
    )
    layers: PositiveInt | None = Field(default=None, description="Keep only this many of its layers.")
    embedding_size: PositiveInt = 100
    tag_size: int = Field(default=30, ge=0, description="0 for no Penn tags.")
    hidden_size: PositiveInt = 200
    vocabulary_size: PositiveInt = 30_000
    critic_size: int = Field(default=0, ge=0, description="The width of the critic's hidden layer; 0 for no critic.")
    attention: bool = Field(default=True, description="The programmer reads the context vector of equation 5.")
    interpreter: bool = Field(default=True, description="The programmer reads the output so far, by equation 6.")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.encoder == "transformer") != (self.pretrained is not None):
            raise ValueError("a transformer encoder needs `pretrained`, and a BiLSTM takes none")
        if self.critic_size and self.encoder != "transformer":
            raise ValueError("a critic needs the transformer encoder")
        return self

    @property
    def ablated(self) -> bool:
        """Whether it lacks a part that the graphs have (the paper's Table 8)."""
        return not (self.attention and self.interpreter and (self.tag_size or self.pretrained))


class SearchSettings(Section):
    mode: Literal["table", "free"] = "table"
    beam_size: int = Field(default=1, ge=1, le=MAX_BEAM_SIZE)
    light: float = Field(default=0.88, gt=0, lt=1, description="The confidence that a change needs at this level.")
    standard: float = Field(default=0.73, gt=0, lt=1)
    strong: float = Field(default=0.45, gt=0, lt=1)
    floor: float = Field(default=0.1, gt=0, lt=1, description="No weights bring the threshold below this.")
    screen: float | None = Field(
        default=None, ge=0, description="The network reads no swap whose neighbours' log-odds fall this far short."
    )
    network_weight: float = Field(
        default=0.3, gt=0, description="Of a program's log-probability, beside the critic's log-odds."
    )
    bonus: float = Field(
        default=4.0, description="For each change. The network alone prefers KEEP wherever editors differ."
    )

    def threshold(self, level: Level) -> float:
        return {"light": self.light, "standard": self.standard, "strong": self.strong}[level]
