"""What Stripe's API refuses."""

from tillwright.sandbox.errors import SandboxError
from tillwright.sandbox.wire import Headers, Json, Reply, to_json


class RefusalError(SandboxError):
    """An error in Stripe's shape. One raised by an operation is saved under its idempotency key."""

    def __init__(
        self,
        message: str,
        *,
        status: int = 400,
        category: str = "invalid_request_error",
        code: str | None = None,
        param: str | None = None,
        payment_intent: Json | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.category = category
        self.code = code
        self.param = param
        self.payment_intent = payment_intent

    def reply(self, headers: Headers = ()) -> Reply:
        fields = {
            "type": self.category,
            "message": str(self),
            "code": self.code,
            "param": self.param,
            "payment_intent": self.payment_intent,
        }
        error = {name: value for name, value in fields.items() if value is not None}
        return Reply(self.status, to_json({"error": error}), headers)


class ParameterError(RefusalError):
    """A validation failure, which Stripe does not save under the idempotency key."""


class NotFoundError(RefusalError):
    def __init__(self, kind: str, object_id: str, param: str = "id") -> None:
        status = 404 if param == "id" else 400
        super().__init__(f"No such {kind}: '{object_id}'", status=status, code="resource_missing", param=param)
