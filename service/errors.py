"""Every way in which a request can fail, and the one shape of the reply that says so."""

from collections.abc import Mapping

from pydantic import BaseModel, Field
from starlette.responses import Response

STATUSES = {
    "bad_request": 400,
    "bad_json": 400,
    "unauthorized": 401,
    "not_found": 404,
    "method_not_allowed": 405,
    "upload_timeout": 408,
    "body_too_large": 413,
    "work_too_large": 413,
    "invalid_field": 422,
    "queue_full": 429,
    "client_left": 499,  # never sent, since nobody is listening; it shows in logs and metrics
    "internal": 500,
    "not_ready": 503,
    "worker_failed": 503,
    "timeout": 504,
}


class Error(BaseModel):
    code: str = Field(description="Such as invalid_field or queue_full. New codes may appear.")
    message: str
    field: str | None = Field(description="The field at fault, such as weights.add or texts.3.")


class ErrorReply(BaseModel):
    error: Error


class Refusal(Exception):
    """Ends a request with an error reply. The message must not hold the user's text."""

    def __init__(
        self, code: str, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(code)
        self.error = Error(code=code, message=f"{field}: {message}" if field else message, field=field)
        self.headers = headers

    def response(self) -> Response:
        body = ErrorReply(error=self.error).model_dump_json()
        return Response(body, STATUSES[self.error.code], self.headers, "application/json")

    def text_response(self) -> Response:
        """LanguageTool's clients show a plain body to the user, and take a JSON one for a result."""
        return Response(f"Error: {self.error.message}", STATUSES[self.error.code], self.headers, "text/plain")


def no_route() -> Refusal:
    return Refusal("not_found", "There is no such route. See /docs.")
