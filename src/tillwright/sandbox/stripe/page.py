"""The hosted payment page."""

import asyncio
from concurrent.futures import Executor
from functools import cached_property, partial
from typing import TYPE_CHECKING

from tillwright.sandbox.errors import CardDeclinedError, PaymentError
from tillwright.sandbox.stripe import currencies, forms, paying, sessions
from tillwright.sandbox.stripe.account import Account
from tillwright.sandbox.stripe.cards import CHOICES, GOOD_CARD
from tillwright.sandbox.stripe.errors import NotFoundError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import SESSION, Record
from tillwright.sandbox.stripe.webhooks import ANSWER_TIMEOUT, Delivery, Webhooks
from tillwright.sandbox.wire import Json, Reply, Request, to_json

if TYPE_CHECKING:
    from jinja2 import Template

_HTML = "text/html; charset=utf-8"
_HEADERS = (
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
)


class PaymentPage:
    def __init__(self, account: Account, webhooks: Webhooks, workers: Executor, senders: Executor) -> None:
        self._account = account
        self._webhooks = webhooks
        self._workers = workers
        self._senders = senders

    async def answer(self, request: Request, session_id: str) -> Reply:
        loop = asyncio.get_running_loop()
        if request.method in ("GET", "HEAD"):
            return await loop.run_in_executor(self._workers, self._show, session_id)
        if request.method != "POST":
            return Reply(405, "", (("allow", "GET, HEAD, POST"),), _HTML)
        number = str(forms.decode(request.form).get("card", ""))
        reply, deliveries = await loop.run_in_executor(self._workers, self._submit, session_id, number)
        if deliveries:
            # Sent from another pool: the endpoint calls the API, which needs the workers free.
            sending = loop.run_in_executor(self._senders, self._webhooks.send, deliveries)
            await asyncio.wait([sending], timeout=ANSWER_TIMEOUT)
        return reply

    def _show(self, session_id: str) -> Reply:
        try:
            session = self._account.read(lambda ledger: ledger.get(SESSION, session_id))
        except NotFoundError:
            return self._render(404, None)
        return self._render(410 if session["status"] == "expired" else 200, session)

    def _submit(self, session_id: str, number: str) -> tuple[Reply, list[Delivery]]:
        awaited = paying.COMPLETED if self._webhooks.will_send(paying.COMPLETED) else None
        try:
            session, failure, events = self._account.write(partial(_pay, session_id, number), caller_sends=awaited)
        except NotFoundError:
            return self._render(404, None), []
        if failure:
            declined = isinstance(failure, CardDeclinedError)
            status = 410 if session["status"] == "expired" else 402 if declined else 422
            return self._render(status, session, str(failure)), []
        deliveries = [
            Delivery(event["id"], event["created"], 0, to_json(event)) for event in events if event["type"] == awaited
        ]
        return Reply(303, "", (("location", _success_url(session)), *_HEADERS), _HTML), deliveries

    def _render(self, status: int, session: Record | None, problem: str | None = None) -> Reply:
        view = {} if session is None else _view(session)
        return Reply(status, self._template.render(problem=problem, **view), _HEADERS, _HTML)

    @cached_property
    def _template(self) -> "Template":
        from jinja2 import Environment, PackageLoader  # here, to keep it out of start-up

        environment = Environment(loader=PackageLoader(__package__, "templates"), autoescape=True)
        environment.filters["grouped"] = _grouped
        return environment.get_template("pay.html")


def _pay(session_id: str, number: str, ledger: Ledger) -> tuple[Record, PaymentError | None, list[Json]]:
    session = ledger.get(SESSION, session_id)
    return session, paying.pay(ledger, session, number), ledger.events


def _success_url(session: Record) -> str:
    return str(session["success_url"]).replace("{CHECKOUT_SESSION_ID}", session.id)


def _grouped(number: str) -> str:
    if not number.isdigit():
        return number
    return " ".join(number[start : start + 4] for start in range(0, len(number), 4))


def _view(session: Record) -> Json:
    return {
        "status": session["status"],
        "lines": sessions.line_items(session),
        "total": session["amount_total"],
        "money": partial(currencies.display, currency=session["currency"]),
        "cards": [card for card in CHOICES.values() if paying.is_offered(session, card)],
        "good_card": GOOD_CARD,
        "cancel_url": session["cancel_url"],
        "success_url": _success_url(session),
    }
