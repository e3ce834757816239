"""The sandbox as its users see it."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from tillwright.sandbox import wire
from tillwright.sandbox.account import Account
from tillwright.sandbox.calls import Call
from tillwright.sandbox.database import CONNECTIONS, Database
from tillwright.sandbox.errors import PaymentError
from tillwright.sandbox.faults import Faults
from tillwright.sandbox.stripe import deadlines, paying, signatures, thin_events
from tillwright.sandbox.stripe.api import SERVER_ERROR, TOO_LARGE, Api
from tillwright.sandbox.stripe.cards import GOOD_CARD
from tillwright.sandbox.stripe.dashboard import Dashboard
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.idempotency import KEY_RETENTION
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.page import PaymentPage
from tillwright.sandbox.stripe.records import SESSION
from tillwright.sandbox.stripe.signatures import SignedEvent
from tillwright.sandbox.stripe.tables import TABLES
from tillwright.sandbox.webhooks import Webhooks
from tillwright.sandbox.wire import Json

if TYPE_CHECKING:
    from tillwright.sandbox.paypal.facade import PayPal

_PAYPAL = "/paypal"
_POLL_SECONDS = 0.25
_PAUSE_AFTER_ERROR_SECONDS = 2
_SENDERS = 32

_log = logging.getLogger(__name__)


class Sandbox:
    def __init__(
        self,
        database_url: str | URL,
        secret_key: str = "sk_test_sandbox",
        webhook_secret: str = "whsec_sandbox",
        public_url: str | None = None,
        webhook_url: str | None = None,
        clock: Callable[[], float] = time.time,
        *,
        delay: float = 0,
        rate_limit: int | None = None,
        webhook_events: Collection[str] = ("*",),
        paypal_secret: str = "sandbox",
        paypal_webhook_url: str | None = None,
    ) -> None:
        self.secret_key = secret_key
        self.webhook_secret = webhook_secret
        self.public_url = public_url
        self.webhook_url = webhook_url
        self.paypal_secret = paypal_secret
        self.paypal_webhook_url = paypal_webhook_url
        self.faults = Faults(delay, rate_limit)
        self._clock = clock
        self._database = Database(database_url, TABLES.metadata)
        self._wake = threading.Event()
        sign = partial(signatures.headers, webhook_secret)
        self._webhooks = Webhooks(
            self._database, TABLES.events, clock, self.faults, self._wake, lambda: self.webhook_url, sign
        )
        self._webhooks.event_types = webhook_events
        ledger = partial(Ledger, on_due=deadlines.meet, livemode=secret_key.startswith(("sk_live_", "rk_live_")))
        self._account = Account(self._database, TABLES, clock, self._webhooks, ledger, KEY_RETENTION)
        self._workers = ThreadPoolExecutor(CONNECTIONS, "sandbox-worker")
        self._senders = ThreadPoolExecutor(_SENDERS, "sandbox-webhook")
        self._api = Api(self._account, self.faults, self._workers, secret_key)
        self._page = PaymentPage(self._account, self._webhooks, self._workers, self._senders)
        self._started: list[tuple[Account[Any], Webhooks]] = [(self._account, self._webhooks)]
        self._paypal: PayPal | None = None
        self._starting = threading.Lock()
        self.dashboard = Dashboard(self._account)
        self.calls: deque[Call] = self._api.calls
        self.app = wire.AsgiApp(self._answer, too_large=TOO_LARGE)

    @property
    def paypal(self) -> "PayPal":
        """PayPal's stand-in. It starts on first use, so that a shop without it pays nothing for it."""
        from tillwright.sandbox.paypal.facade import PayPal

        with self._starting:
            if self._paypal is None:
                self._paypal = PayPal(
                    self._database,
                    self._clock,
                    self.faults,
                    self._workers,
                    self._wake,
                    self._paypal_endpoint,
                    self.paypal_secret,
                )
                self._started.append((self._paypal.account, self._paypal.webhooks))
            return self._paypal

    @contextmanager
    def serve(self, port: int = 0) -> Iterator[str]:
        """Serve on loopback. An unset `public_url` is this address for as long as it is served."""
        from tillwright.sandbox import loopback  # here, because a mounted sandbox needs no server

        with loopback.serve(self.app, port) as url:
            if self.public_url is None:
                self.public_url = url
            try:
                yield url
            finally:
                if self.public_url is url:
                    self.public_url = None

    @contextmanager
    def running(self) -> Iterator[None]:
        """Meet deadlines and deliver webhooks in the background."""
        stop = threading.Event()
        thread = threading.Thread(target=self._run, args=(stop,), name="sandbox-background", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            self._wake.set()
            thread.join()

    def tick(self) -> None:
        """Expire, lapse and settle whatever is due by the sandbox's clock."""
        for account, _ in self._started:
            account.meet_deadlines()
            account.forget_old_records()

    def deliver_webhooks(self) -> int:
        """Send what is due, in this thread, and return how many events the endpoint accepted."""
        return sum(webhooks.deliver_due() for _, webhooks in self._started)

    def thin_event(self, event_type: str, object_id: str) -> SignedEvent:
        """What an endpoint that was set up for thin events would be sent about this object."""
        event = self._account.read(lambda ledger: thin_events.build(ledger, event_type, object_id))
        return signatures.sign(self.webhook_secret, wire.to_json(event).encode())

    def send_thin_event(self, event_type: str, object_id: str) -> int:
        """Send a thin event once, in this thread, and return the status of the endpoint's answer."""
        if self.webhook_url is None:
            raise ValueError("The sandbox has no webhook_url to send to.")
        return self._webhooks.post(self.webhook_url, self.thin_event(event_type, object_id).body)

    def pay(self, session_id_or_url: str, card: str = GOOD_CARD) -> Json:
        """Pay as the page's button does and return the session, or raise a `PaymentError`."""
        if f"{_PAYPAL}/checkoutnow?" in session_id_or_url:
            return self.paypal.approve(session_id_or_url, None if card == GOOD_CARD else card)

        def submit(ledger: Ledger) -> tuple[Json, PaymentError | None]:
            session = ledger.get(SESSION, session_id_or_url.rpartition("/")[2])
            return session.body, paying.pay(ledger, session, card)

        body, failure = self._account.write(submit)
        if failure:
            raise failure
        return body

    def close(self) -> None:
        self._senders.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)
        self._database.close()

    def _paypal_endpoint(self) -> str | None:
        stripes = self.webhook_url or ""
        beside = f"{stripes.removesuffix('stripe')}paypal" if stripes.endswith("/webhooks/stripe") else None
        return self.paypal_webhook_url or beside

    async def _answer(self, request: wire.Request) -> wire.Reply | None:
        try:
            if request.path.startswith(f"{_PAYPAL}/"):
                paypal = self._paypal or await asyncio.to_thread(lambda: self.paypal)
                within = replace(request, path=request.path.removeprefix(_PAYPAL))
                return await paypal.answer(within, (self.public_url or request.origin) + _PAYPAL)
            if request.path.startswith("/pay/"):
                return await self._page.answer(request, request.path.removeprefix("/pay/"))
            return await self._api.answer(request, self.public_url or request.origin)
        except RefusalError as refusal:
            return refusal.reply()
        except SQLAlchemyError:
            _log.exception("The sandbox's database failed")
            return SERVER_ERROR

    def _run(self, stop: threading.Event) -> None:
        while True:
            self._wake.clear()
            if stop.is_set():
                return
            try:
                self.tick()
                if not sum(webhooks.deliver_batch(self._senders) for _, webhooks in self._started):
                    self._wake.wait(_POLL_SECONDS)
            except Exception:
                _log.exception("The sandbox's background work failed, and will be tried again")
                stop.wait(_PAUSE_AFTER_ERROR_SECONDS)
