"""Refusals as HTTP: the only place that knows which status each one is."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Response
from litestar.exceptions import HTTPException

from tillwright import errors
from tillwright.payments.provider import ProviderRefused
from tillwright.runtime.logs import log
from tillwright.web import caller
from tillwright.web.site import AnyRequest

MEDIA_TYPE = "application/problem+json"
_STATUSES = (
    (errors.InvalidInput, 422),
    (errors.NotFound, 404),
    (errors.NotSignedIn, 401),
    (errors.Forbidden, 403),
    (errors.Conflict, 409),
    (errors.TooManyAttempts, 429),
)
_DECLINED = {
    ProviderRefused.code: "The payment service would not take this order. Check your details, or pay another way.",
    "amount_too_small": "The total is too small to be paid this way.",
    "amount_too_large": "The total is too large to be paid this way.",
}


def status_of(refusal: errors.Refusal) -> int:
    """Every reply to a refusal asks this, so it is also where an outage is noted for the request's log."""
    for kind, status in _STATUSES:
        if isinstance(refusal, kind):
            return status
    caller.current.get().outage = refusal
    return 503


def for_shoppers(refusal: errors.Refusal) -> errors.Refusal:
    """What a payment provider says is for the merchant and the log. Its code stays, in the shop's own words."""
    if isinstance(refusal, errors.PaymentsNotConfigured):
        plain: errors.Refusal = errors.PaymentsNotConfigured("That way of paying is not available.")
    elif isinstance(refusal, errors.ProviderUnavailable):
        plain = errors.ProviderUnavailable("The payment service cannot be reached just now.", code=refusal.code)
    elif isinstance(refusal, ProviderRefused):
        plain = errors.Conflict(_DECLINED.get(refusal.code, _DECLINED[ProviderRefused.code]), code=refusal.code)
    else:
        return refusal
    if isinstance(refusal, errors.Conflict):  # an outage is logged with its request
        log.warning("payment.refused", code=refusal.code, cause=refusal.message)
    return plain


@contextmanager
def answering_a_shopper() -> Iterator[None]:
    try:
        yield
    except errors.Refusal as refusal:
        if (plain := for_shoppers(refusal)) is refusal:
            raise
        raise plain from refusal


def problem(status: int, code: str, detail: str, **fields: Any) -> bytes:
    """RFC 9457 problem details."""
    head = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    return msgspec.json.encode(fields | head | {"code": code, "detail": detail})


def refusing(refusal: errors.Refusal) -> tuple[int, dict[str, str], bytes]:
    """The status, headers and body."""
    status, headers = status_of(refusal), {}
    if status in (429, 503):
        headers["retry-after"] = str(refusal.fields.get("retry_after", 1))
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    return status, headers, problem(status, refusal.code, refusal.message, **refusal.fields)


def respond(request: AnyRequest, error: Exception) -> Response[bytes]:
    headers: dict[str, str] = {}
    if isinstance(error, errors.Refusal):
        status, headers, body = refusing(error)
    elif isinstance(error, HTTPException) and error.status_code < 500:
        status, headers = error.status_code, dict(error.headers or {})
        code = {404: "not_found", 405: "method_not_allowed", 413: "too_large"}.get(status, "bad_request")
        body = problem(status, code, error.detail)
    else:
        log.error("request.failed", exc_info=error)
        status, body = 500, problem(500, "internal_error", "Something went wrong on our side.")
    return Response(body, status_code=status, media_type=MEDIA_TYPE, headers=headers)
