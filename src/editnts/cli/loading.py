"""Loads the model for a command. The process is ours, so it may cut corners that a library must not."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_NLTK_OPTIONAL = ("scipy", "sklearn")
"""NLTK imports these wherever they are installed, for a second and 60 MB. Punkt and the tagger use neither."""


@contextmanager
def quick_start() -> Iterator[None]:
    """Import and build the engine inside this. All that loading makes is kept, so collecting garbage only costs."""
    hidden = [name for name in _NLTK_OPTIONAL if name not in sys.modules]
    gc.disable()
    try:
        sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
        try:
            import_module("nltk")
        finally:
            for name in hidden:
                del sys.modules[name]
        yield
    finally:
        gc.freeze()  # a full collection stops every thread, so keep the model's tables out of it
        gc.enable()
