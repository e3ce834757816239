"""The hosted payment page."""

import asyncio
from concurrent.futures import Executor
from functools import partial

from tillwright.sandbox import pages
from tillwright.sandbox.account import Account
from tillwright.sandbox.errors import CardDeclinedError, PaymentError
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import currencies, forms, paying, sessions
from tillwright.sandbox.stripe.cards import CHOICES, GOOD_CARD
from tillwright.sandbox.stripe.errors import NotFoundError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import SESSION
from tillwright.sandbox.webhooks import ANSWER_TIMEOUT, Delivery, Webhooks
from tillwright.sandbox.wire import Json, Reply, Request


class PaymentPage:
    def __init__(self, account: Account[Ledger], webhooks: Webhooks, workers: Executor, senders: Executor) -> None:
        self._account = account
        self._webhooks = webhooks
        self._workers = workers
        self._senders = senders

    async def answer(self, request: Request, session_id: str) -> Reply:
        loop = asyncio.get_running_loop()
        if request.method in ("GET", "HEAD"):
            return await loop.run_in_executor(self._workers, self._show, session_id)
        if request.method != "POST":
            return pages.NOT_ALLOWED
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
            return _render(404, None)
        return _render(410 if session["status"] == "expired" else 200, session)

    def _submit(self, session_id: str, number: str) -> tuple[Reply, list[Delivery]]:
        awaited = paying.COMPLETED if self._webhooks.will_send(paying.COMPLETED) else None
        try:
            session, failure, events = self._account.write(partial(_pay, session_id, number), caller_sends=awaited)
        except NotFoundError:
            return _render(404, None), []
        if failure:
            declined = isinstance(failure, CardDeclinedError)
            status = 410 if session["status"] == "expired" else 402 if declined else 422
            return _render(status, session, str(failure)), []
        return pages.redirect(_success_url(session)), [event for event in events if event.type == awaited]


def _render(status: int, session: Record | None, problem: str | None = None) -> Reply:
    return pages.render("stripe.html", status, problem=problem, **({} if session is None else _view(session)))


def _pay(session_id: str, number: str, ledger: Ledger) -> tuple[Record, PaymentError | None, list[Delivery]]:
    session = ledger.get(SESSION, session_id)
    return session, paying.pay(ledger, session, number), ledger.deliveries()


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
        "grouped": _grouped,
        "good_card": GOOD_CARD,
        "cancel_url": session["cancel_url"],
        "success_url": _success_url(session),
    }
