"""One JSON object a line on stderr, with no user text in it."""

import json
import logging
import traceback
import warnings
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_logger = logging.getLogger("editnts.service")


def log(message: str, *, error: BaseException | None = None, **fields: object) -> None:
    fields = {"request_id": request_id.get(), **fields}
    _logger.log(logging.ERROR if error else logging.INFO, message, exc_info=error, extra={"fields": fields})


class JsonFormatter(logging.Formatter):
    """Leaves out the places where a library might quote its input: arguments, detail lines and exceptions' messages."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": str(record.msg).partition("\n")[0],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            entry["exceptions"] = _describe(record.exc_info[1])
        return json.dumps({key: value for key, value in entry.items() if value is not None})


def _describe(error: BaseException) -> list[dict[str, object]]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return [{"type": type(link).__name__, "stack": _stack(link)} for link in chain]


def _stack(error: BaseException) -> list[str]:
    frames = list(traceback.walk_tb(error.__traceback__))[-30:]
    return [f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}" for frame, line in frames]


def _show_warning(message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any) -> None:
    _logger.warning(f"{category.__name__} at {filename}:{lineno}")


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _logger.setLevel(logging.INFO)
    warnings.showwarning = _show_warning  # type: ignore[assignment]
