"""PayPal's stand-in as its users see it: `Sandbox.paypal`."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

from tillwright.sandbox.account import Account
from tillwright.sandbox.database import Database
from tillwright.sandbox.faults import Faults
from tillwright.sandbox.paypal import deadlines, orders, page, views
from tillwright.sandbox.paypal.api import Api
from tillwright.sandbox.paypal.credentials import CLIENT_ID, WEBHOOK_ID, Credentials
from tillwright.sandbox.paypal.dashboard import Dashboard
from tillwright.sandbox.paypal.fundings import GOOD_FUNDING
from tillwright.sandbox.paypal.ledger import TABLES, Ledger
from tillwright.sandbox.paypal.routes import PAYMENT_KEYS_KEPT
from tillwright.sandbox.webhooks import Webhooks
from tillwright.sandbox.wire import Json, Reply, Request


class PayPal:
    client_id, webhook_id = CLIENT_ID, WEBHOOK_ID

    def __init__(
        self,
        database: Database,
        clock: Callable[[], float],
        faults: Faults,
        workers: Executor,
        wake: threading.Event,
        webhook_url: Callable[[], str | None],
        secret: str,
    ) -> None:
        database.create(TABLES.metadata)
        credentials, ledger = Credentials(secret), partial(Ledger, on_due=deadlines.meet)
        self.client_secret, self.sign = secret, credentials.sign
        self.webhooks = Webhooks(database, TABLES.events, clock, faults, wake, webhook_url, credentials.sign)
        self.account = Account(database, TABLES, clock, self.webhooks, ledger, PAYMENT_KEYS_KEPT)
        self._workers = workers
        self._api = Api(self.account, faults, workers, credentials)
        self.dashboard = Dashboard(self.account)
        self.calls = self._api.calls

    def approve(self, order_id_or_url: str, funding: str | None = None) -> Json:
        """Approve as the page's button does and return the order, or raise a `PaymentError`."""
        order_id, chosen = order_id_or_url.rpartition("token=")[2], funding or GOOD_FUNDING
        return self.account.write(lambda ledger: views.show(ledger, orders.approve(ledger, order_id, chosen)))

    async def answer(self, request: Request, site: str) -> Reply | None:
        if request.path == page.PATH:
            return await asyncio.get_running_loop().run_in_executor(self._workers, page.answer, self.account, request)
        return await self._api.answer(request, site)
