"""One API call from end to end: token check, faults, PayPal-Request-Id, the operation."""

from concurrent.futures import Executor
from contextlib import suppress
from functools import partial

from tillwright.sandbox.account import Account
from tillwright.sandbox.calls import BaseApi, Call
from tillwright.sandbox.faults import Faults
from tillwright.sandbox.idempotency import KeyInUseError, Saved, SavedReplies
from tillwright.sandbox.paypal import bodies, routes, views
from tillwright.sandbox.paypal.credentials import Credentials
from tillwright.sandbox.paypal.errors import PayPalError, not_found
from tillwright.sandbox.paypal.ledger import TABLES, Ledger
from tillwright.sandbox.wire import Json, Reply, Request, fields, from_json, to_json

_LONGEST_KEY = 108
_REPLIES = SavedReplies(TABLES.saved_replies)


class Api(BaseApi):
    def __init__(self, account: Account[Ledger], faults: Faults, workers: Executor, credentials: Credentials) -> None:
        super().__init__(faults, workers)
        self._account = account
        self._credentials = credentials

    async def answer(self, request: Request, site: str) -> Reply | None:
        """None means that the connection is to be broken."""
        key = request.headers.get("paypal-request-id") or None if request.method == "POST" else None
        self.calls.append(Call(request.method, request.path, _params(request), key))
        if refusal := self._authenticate(request):
            return refusal
        fault = self._faults.for_call(request.method, request.path, self._account.now())
        if fault == "unreachable":
            return None
        if fault in ("429", "500"):
            return PayPalError(None, int(fault)).reply()
        try:
            reply = await self._work(key, partial(self._perform, request, site, key, reject=fault == "reject"))
        except KeyInUseError:
            reply = PayPalError("PREVIOUS_REQUEST_IN_PROGRESS", 409).reply()
        except PayPalError as error:
            reply = error.reply()
        return None if fault == "lose_reply" else PayPalError(None, 500).reply() if fault == "500_after" else reply

    def _authenticate(self, request: Request) -> Reply | None:
        given = request.headers.get("authorization", "")
        if request.path != routes.TOKEN:
            return None if self._credentials.knows_token(given, self._account.now()) else PayPalError(None, 401).reply()
        if not self._credentials.knows_client(given):
            return Reply(401, to_json({"error": "invalid_client", "error_description": "Client Authentication failed"}))
        if fields(request.form).get("grant_type") != "client_credentials":
            return Reply(400, to_json({"error": "unsupported_grant_type"}))
        return None

    def _perform(self, request: Request, site: str, key: str | None, *, reject: bool) -> Reply:
        if request.method == "GET":
            if reject:
                raise PayPalError("PERMISSION_DENIED", 403)
            return Reply(200, to_json(self._read(request, site)))
        if request.method != "POST":
            raise not_found()
        if request.path == routes.TOKEN:
            return Reply(200, to_json(self._credentials.issue_token(self._account.now())))
        if request.path == routes.VERIFY:
            return Reply(200, to_json(self._credentials.verify(bodies.decode(request.body, bodies.Verification))))
        change, object_id = routes.change_at(request.path)
        arguments = routes.Arguments(object_id, bodies.decode(request.body, change.shape), site)
        if key and len(key) > _LONGEST_KEY:
            raise PayPalError("INVALID_STRING_LENGTH", 400, "PayPal-Request-Id")
        if reject:
            raise PayPalError(change.rejection)
        shown = self._account.write(partial(_operate_once, change, arguments, key and f"{request.path} {key}"))
        if request.headers.get("prefer") == "return=representation":
            return Reply(change.status, to_json(shown))
        return Reply(204, "") if change.status == 200 else Reply(change.status, to_json(views.minimal(shown)))

    def _read(self, request: Request, site: str) -> Json:
        if listing := routes.LISTS.get(request.path):
            self._account.meet_deadlines()
            return self._account.read(lambda ledger: listing(ledger, fields(request.query), site + request.path))
        kind, object_id = routes.object_at(request.path)
        return self._account.read(lambda ledger: views.show(ledger, ledger.get(kind, object_id)))


def _operate_once(change: routes.Change, arguments: routes.Arguments, key: str | None, ledger: Ledger) -> Json:
    """A key is saved only with success, and then gives what it made as that is now."""
    if key and (saved := _REPLIES.find(ledger, key, change.keys_kept)):
        return views.show(ledger, ledger.get(saved.fingerprint, saved.body))
    record = change.operation(ledger, arguments)
    if key:
        _REPLIES.save(ledger, key, Saved(record.kind, change.status, record.id))
    return views.show(ledger, record)


def _params(request: Request) -> Json:
    with suppress(ValueError):
        return from_json(request.body.decode())
    return fields(request.form)
