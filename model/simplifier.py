"""The Python interface."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from editnts.model.errors import InputError
from editnts.model.options import Device, check_unicode, parse_options
from editnts.model.result import Result


class Simplifier:
    """Loads a model once, and simplifies any number of texts with it. Threads may share one.

    `model` is a bundle's folder, or None for the shipped one. `critic` names a causal language model, on the Hugging
    Face hub or in a folder, that checks each change a second time.
    """

    def __init__(self, model: str | Path | None = None, device: Device = "auto", *, critic: str | None = None) -> None:
        from editnts.model.engine import Engine  # `import editnts` and `editnts --help` need not load NLTK

        self._engine = Engine(model, device, critic=critic)

    def simplify(self, text: str, **options: Any) -> Result:
        """The options are the fields of POST /simplify."""
        return self._engine.simplify([_checked(text, "text")], parse_options(options))[0]

    def simplify_many(self, texts: Iterable[str], **options: Any) -> list[Result]:
        """The same results as one text at a time, sooner."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError("must be a list of strings", "texts")
        checked = [_checked(text, f"texts.{index}") for index, text in enumerate(texts)]
        return self._engine.simplify(checked, parse_options(options))


def _checked(text: object, field: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"must be a string, not {type(text).__name__}", field)
    try:
        return check_unicode(text)
    except ValueError as error:
        raise InputError(str(error), field) from None
