"""The service's settings. A flag wins over its EDITNTS_* variable, which wins over the default."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from editnts.model.errors import EditNTSError
from editnts.model.options import CACHE_SENTENCES, Device

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 2**20
    max_texts: PositiveInt = 1000
    max_terms: PositiveInt = 10_000
    max_depth: PositiveInt = 200
    max_queue_requests: PositiveInt = 128
    max_queue_bytes: PositiveInt = 2**21
    max_batch_sentences: PositiveInt = 32
    max_request_s: Seconds = 300
    max_transfer_s: Seconds = 30


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="EDITNTS_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    model: str | None = None
    device: Device = "auto"
    glossary: Path | None = None
    critic: str | None = None
    threads: PositiveInt | None = None
    cache_sentences: int = Field(CACHE_SENTENCES, ge=0)
    api_keys: Annotated[list[SecretStr], NoDecode] = []
    cors_origins: Annotated[list[str], NoDecode] = []
    drain_delay_s: int = Field(0, ge=0)

    @field_validator("api_keys", "cors_origins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        items = [item.strip() for item in value.split(",") if item.strip()]
        if not items:  # a script that joined unset keys must not leave the service open
            raise ValueError("is given but lists nothing")
        return items


def read_settings(flags: Mapping[str, Any]) -> Settings:
    """A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise EditNTSError(f"--{name.replace('_', '-')} (EDITNTS_{name.upper()}): {first['msg']}") from None
