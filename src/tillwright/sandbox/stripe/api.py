"""One API call from end to end: key check, validation, faults, idempotency, the operation."""

import hmac
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

from tillwright.sandbox.account import Account
from tillwright.sandbox.calls import BaseApi, Call
from tillwright.sandbox.faults import Fault, Faults
from tillwright.sandbox.idempotency import KeyInUseError
from tillwright.sandbox.stripe import expansion, forms, idempotency, routes
from tillwright.sandbox.stripe.errors import ParameterError, RefusalError
from tillwright.sandbox.stripe.ledger import API_VERSION, Ledger
from tillwright.sandbox.stripe.records import new_id
from tillwright.sandbox.wire import Json, Reply, Request, to_json

SERVER_ERROR = RefusalError("An unknown error occurred.", status=500, category="api_error").reply(
    (("stripe-should-retry", "false"),)
)
TOO_LARGE = RefusalError("The request is too large.", status=413).reply()
_RATE_LIMITED = RefusalError("Request rate limit exceeded.", status=429, code="rate_limit").reply(
    (("stripe-rate-limited-reason", "global-rate"),)
)


@dataclass(frozen=True, slots=True)
class _Job:
    route: routes.Route
    arguments: routes.Arguments
    request_id: str
    key: str | None
    fault: Fault | None


class Api(BaseApi):
    def __init__(self, account: Account[Ledger], faults: Faults, workers: Executor, secret_key: str) -> None:
        super().__init__(faults, workers)
        self._account = account
        self._authorization = f"Bearer {secret_key}".encode()

    async def answer(self, request: Request, public_url: str) -> Reply | None:
        """None means that the connection is to be broken."""
        request_id = new_id("req")
        fault = None
        try:
            self._authenticate(request)
            key = request.headers.get("idempotency-key") or None if request.method == "POST" else None
            route, arguments = self._parse(request, key, public_url)
            fault = self._faults.for_call(request.method, request.path, self._account.now())
            reply = await self._perform(request.method, _Job(route, arguments, request_id, key, fault))
        except RefusalError as refusal:
            reply = refusal.reply()
        if reply is None or fault == "lose_reply":
            return None
        headers = (*reply.headers, ("request-id", request_id), ("stripe-version", API_VERSION))
        return replace(reply, headers=headers)

    def _authenticate(self, request: Request) -> None:
        given = request.headers.get("authorization")
        if given is None:
            raise RefusalError("You did not provide an API key.", status=401)
        if given.startswith("Bearer pk_"):
            message = "This API call cannot be made with a publishable API key. Please use a secret API key."
            raise RefusalError(message, status=403, code="secret_key_required")
        if not hmac.compare_digest(given.encode(), self._authorization):
            raise RefusalError("Invalid API Key provided.", status=401)

    def _parse(self, request: Request, key: str | None, public_url: str) -> tuple[routes.Route, routes.Arguments]:
        params: Json = {}
        try:
            params = forms.decode(request.form)
            route, object_id = routes.resolve(request.method, request.path)
            params = route.shape(params, "")
        finally:
            self.calls.append(Call(request.method, request.path, params, key))
        expansion.check(route.returns, params.get("expand", []))
        if key and len(key) > idempotency.LONGEST_KEY:
            raise ParameterError(f"Idempotency keys can have up to {idempotency.LONGEST_KEY} characters.")
        return route, routes.Arguments(request.path, object_id, params, public_url)

    async def _perform(self, method: str, job: _Job) -> Reply | None:
        if job.fault == "unreachable":
            return None
        if job.fault == "429":
            return _RATE_LIMITED
        work = self._write if method == "POST" else self._read
        try:
            return await self._work(job.key, partial(work, job))
        except KeyInUseError:
            raise idempotency.in_use(str(job.key)) from None

    def _read(self, job: _Job) -> Reply:
        if not job.arguments.object_id:
            self._account.meet_deadlines()  # a list filters on stored statuses
        return self._account.read(partial(_operate, job))

    def _write(self, job: _Job) -> Reply:
        return self._account.write(partial(_operate_once, job))


def _operate_once(job: _Job, ledger: Ledger) -> Reply:
    """The effect and the saved reply share a transaction."""
    fingerprint = idempotency.fingerprint(job.arguments.path, job.arguments.params)
    if job.key and (saved := idempotency.replay(ledger, job.key, fingerprint)):
        return saved
    try:
        reply = _operate(job, ledger)
    except ParameterError:
        raise
    except RefusalError as refusal:
        ledger.discard()
        reply = refusal.reply()
    for event in ledger.events:
        event["request"] = {"id": job.request_id, "idempotency_key": job.key}
    if job.key:
        idempotency.save(ledger, job.key, fingerprint, reply)
    return reply


def _operate(job: _Job, ledger: Ledger) -> Reply:
    if job.fault == "500":
        return SERVER_ERROR
    if job.fault == "reject":
        raise _rejection(job.arguments.path)
    body = job.route.operation(ledger, job.arguments)
    if job.fault == "500_after":
        return SERVER_ERROR
    return Reply(200, to_json(expansion.expand(ledger, body, job.arguments.params.get("expand", []))))


def _rejection(path: str) -> RefusalError:
    if path.endswith("/capture"):
        return RefusalError("Your card was declined.", status=402, category="card_error", code="card_declined")
    return RefusalError("The sandbox was told to reject this request.")
