"""What PayPal's API refuses."""

import secrets
from types import MappingProxyType

from tillwright.sandbox.errors import SandboxError
from tillwright.sandbox.wire import Reply, to_json

# PayPal's schemas fix both for each status.
_NAMES = MappingProxyType(
    {
        400: ("INVALID_REQUEST", "Request is not well-formed, syntactically incorrect, or violates schema."),
        401: (
            "AUTHENTICATION_FAILURE",
            "Authentication failed due to missing authorization header, or invalid authentication credentials.",
        ),
        403: ("NOT_AUTHORIZED", "Authorization failed due to insufficient permissions."),
        404: ("RESOURCE_NOT_FOUND", "The specified resource does not exist."),
        409: ("RESOURCE_CONFLICT", "The server has detected a conflict while processing this request."),
        422: (
            "UNPROCESSABLE_ENTITY",
            "The requested action could not be performed, semantically incorrect, or failed business validation.",
        ),
        429: ("RATE_LIMIT_REACHED", "Too many requests. Blocked due to rate limiting."),
        500: ("INTERNAL_SERVER_ERROR", "An internal server error occurred."),
    }
)


class PayPalError(SandboxError):
    def __init__(self, issue: str | None, status: int = 422, field: str | None = None) -> None:
        super().__init__(issue or _NAMES[status][0])
        self.issue, self.status, self.field = issue, status, field

    def reply(self) -> Reply:
        name, message = _NAMES[self.status]
        detail = {"issue": self.issue} | ({"field": self.field} if self.field else {})
        error = {"name": name, "message": message, "debug_id": secrets.token_hex(7)}
        return Reply(self.status, to_json(error | ({"details": [detail]} if self.issue else {})))


def not_found() -> PayPalError:
    return PayPalError("INVALID_RESOURCE_ID", 404)
