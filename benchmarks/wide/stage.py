"""A shop being served in this process, and records in whatever state a case needs."""

import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from sqlalchemy import func, select

from benchmarks.buying import Buyer, new_key
from benchmarks.catalog import ADDRESS, EVERYDAY_ITEMS, SHIPPING_CODE
from benchmarks.errors import BenchmarkError
from benchmarks.http_client import LOOPBACK
from benchmarks.ports import free_port
from tillwright import Settings, Shop, alerts, create_app, profile
from tillwright.checkout import records, release
from tillwright.checkout.confirm import act_on
from tillwright.cli.local_stripe import sandbox_for
from tillwright.customers import tokens
from tillwright.demo.trading import TEST_CARD
from tillwright.notifications import deliveries
from tillwright.orders import access, loading
from tillwright.payments.provider import Prompt
from tillwright.runtime.db.schema import replacing
from tillwright.runtime.outbox import events, subscribers, tasks
from tillwright.sandbox import Sandbox, loopback

PASSWORD = "a sample password"
STAFF = "wide@example.com"
PICKUP = "wide-pickup"
_RETURN_STEPS = ("create", "approve", "ship", "receive", "inspect")


class Stage:
    """Methods make a fresh record each time. Properties are made once, and are only read."""

    def __init__(self, url: str, shop: Any, sandbox: Sandbox, port: int, receiver: str, folder: Path) -> None:
        self.url, self.shop, self.sandbox, self.port = url, shop, sandbox, port
        self.receiver, self.folder = receiver, folder
        self.buyer = Buyer(shop, sandbox.pay)
        self.api_key = shop.keys.create("wide").key
        self.past_day = (shop.ctx.clock() - timedelta(days=2)).date()

    def request(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None = None, *, below: int = 300
    ) -> Callable[[], None]:
        """Connects now, and returns what sends the request and reads the whole reply."""
        connection = HTTPConnection(LOOPBACK, self.port, timeout=60)
        connection.connect()

        def send() -> None:
            with closing(connection):
                connection.request(method, path, body, dict(headers))
                reply = connection.getresponse()
                content = reply.read()
            if reply.status >= below:
                raise BenchmarkError(f"{method} {path} answered {reply.status}: {content[-300:]!r}")

        return send

    def email(self) -> str:
        return f"wide-{new_key()}@example.com"

    def new_product(self) -> dict[str, Any]:
        return {"title": f"Wide {new_key()}", "variants": [self.new_variant(), self.new_variant()]}

    def new_variant(self) -> dict[str, Any]:
        return {"sku": f"WIDE-{new_key()}", "prices": {"GBP": 1000}, "stock": {"main": 1}}

    def stock_sheet(self) -> Path:
        file = self.folder / "stock.csv"
        file.write_text("sku,stock\n" + "".join(f"{item.sku},{item.stock}\n" for item in EVERYDAY_ITEMS))
        return file

    def product(self) -> Any:
        return self.shop.products.create(self.new_product())

    def sku(self) -> str:
        return str(self.product().variants[0].sku)

    def new_rule(self, group: str) -> dict[str, Any]:
        """None of them touches the benchmark's purchase."""
        code = f"wide-{new_key()}"
        records: dict[str, dict[str, Any]] = {
            "collections": {"slug": code, "title": code},
            "customers": {"email": self.email()},
            "locations": {"code": code, "name": code, "active": False},
            "promotions": {"name": code, "percent": "5", "requires_code": True},
            "shipping_methods": {"code": code, "name": code, "prices": {"GBP": 100}, "active": False},
            "tax_rates": {"name": code, "country": "NZ", "percent": "15", "tax_class": "wide"},
            "webhooks": {"url": self.receiver, "events": ["webhook.updated"]},
        }
        return records[group]

    def rule(self, group: str) -> str:
        """The key of a new record in that group of the library."""
        return _key_of(getattr(self.shop, group).create(self.new_rule(group)))

    def customer(self) -> Any:
        """Verified, since minting a session for an account that is not takes its password away."""
        customer_id = self.shop.accounts.register(self.email(), PASSWORD).customer.id
        return self.shop.accounts.verify_email(customer_id, self.emailed_token(customer_id, "verify"))

    def gift_card(self) -> Any:
        return self.shop.gift_cards.create({"amount": 2500, "currency": "GBP"})

    def new_draft(self) -> dict[str, Any]:
        delivery = {"shipping_address": ADDRESS._asdict(), "shipping_method": SHIPPING_CODE}
        return {"email": self.email(), "lines": self.buyer.lines(), **delivery}

    def order_key(self, order_id: str) -> str:
        return access.key_of(self.shop.ctx, order_id)

    def draft(self) -> Any:
        return self.shop.drafts.create(self.new_draft())

    def emailed_token(self, customer_id: str, purpose: tokens.Purpose) -> str:
        customer = self.shop.customers.get(customer_id)
        with self.shop.ctx.write() as tx:
            return tokens.issue(tx, customer, purpose)

    def paid_checkout(self) -> str:
        checkout = self.buyer.start(self.buyer.cart())
        self.sandbox.pay(checkout.payment_url or "", TEST_CARD)
        return checkout.id

    def pickup_order(self) -> str:
        return self.buyer.order(self.buyer.cart(shipping_method=PICKUP, pickup_point="main"))

    def flagged_order(self) -> str:
        """Paid after its hold was released and its last unit had gone."""
        shop, sku = self.shop, self.sku()
        checkout = self.buyer.start(shop.carts.add_line(self.buyer.cart().id, sku))
        release.release(shop.ctx, records.read(shop.ctx, checkout.id), confirmed=False)
        shop.skus.adjust_stock(sku, on_hand=0)
        self.sandbox.pay(checkout.payment_url or "")
        return str(shop.checkout.confirm(checkout.id).order_id)

    def shipment(self, *steps: str) -> Any:
        shipment = self.shop.shipments.create(self.buyer.order())
        for step in steps:
            getattr(self.shop.shipments, step)(shipment.id)
        return shipment

    def sent_order(self) -> tuple[str, list[dict[str, Any]]]:
        """Its id, and one unit of it."""
        shipment = self.shipment("dispatch")
        return shipment.order_id, [{"sku": shipment.lines[0].sku, "quantity": 1}]

    def return_after(self, last_step: str) -> Any:
        order_id, units = self.sent_order()
        made = self.shop.returns.create(order_id, units)
        for step in _RETURN_STEPS[1 : _RETURN_STEPS.index(last_step) + 1]:
            getattr(self.shop.returns, step)(made.id, *([restocked(made)] if step == "inspect" else []))
        return made

    def refund(self) -> Any:
        return self.shop.refunds.create(self.sent_order()[0], amount=100, idempotency_key=new_key())

    def failed_refund(self) -> str:
        refund, ctx = self.refund(), self.shop.ctx
        with ctx.read() as tx:
            history = loading.load(tx, refund.order_id)
        self.sandbox.dashboard.fail_refund(history.operations[-1].reference or "")
        paid = history.payments[0]
        act_on(ctx, ctx.providers[paid.method], Prompt(payment=paid.reference))
        return str(refund.id)

    def overpaid_order(self) -> str:
        order_id = self.buyer.order(card=None)
        self.shop.orders.mark_paid(order_id, amount=self.shop.orders.get(order_id).money.total + 100)
        return order_id

    def alert(self) -> str:
        with self.shop.ctx.write() as tx:
            alerts.raise_alert(tx, "captured_early", new_key(), "Raised by the benchmark.", self.an_order)
        return str(self.shop.alerts.for_order(self.an_order)[-1].id)

    def stuck_event(self) -> tuple[str, int]:
        self.shop.profile.update({})
        self.shop.jobs.run_due()
        with self.shop.ctx.write() as tx:
            event = tx.one(select(events.events).order_by(events.events.c.id.desc()).limit(1))
            assert event is not None
            stuck = {"position": event.position, "error": "Stopped", "tried_at": tx.now}
            tx.run(replacing(subscribers.backlogs), subscriber="benchmark", **stuck)
        return "benchmark", int(event.id)

    def dead_task(self) -> str:
        with self.shop.ctx.write() as tx:
            tasks.enqueue(tx, deliveries.TASK, {"delivery_id": "none"})
            task_id = tx.scalar(select(func.max(tasks.tasks.c.id)))
            tx.update(tasks.tasks, task_id, due_at=None)
        return str(task_id)

    @cached_property
    def an_order(self) -> str:
        """Dispatched, invoiced and partly refunded."""
        order_id = self.refund().order_id
        self.shop.jobs.run_due()
        return str(order_id)

    @cached_property
    def a_waiting_order(self) -> str:
        return self.buyer.order()

    @cached_property
    def a_cart(self) -> str:
        return self.buyer.cart(code=True).id

    @cached_property
    def a_customer(self) -> Any:
        customer = self.customer()
        for _ in range(3):
            self.buyer.order(customer_id=customer.id)
        return customer

    @cached_property
    def a_sold_sku(self) -> str:
        """From the oldest order, so in a large shop it has a long history."""
        return str(self.shop.orders.list(q="1001").items[0].lines[0].sku)

    @cached_property
    def a_promotion(self) -> str:
        """The benchmark's own, which is the oldest and the most used."""
        return min(str(promotion.id) for promotion in self.shop.promotions.list(limit=250).items)

    @cached_property
    def a_depot(self) -> str:
        return str(self.shop.locations.create({"code": f"depot-{secrets.token_hex(4)}", "name": "Depot"}).code)

    @cached_property
    def a_collection(self) -> str:
        self.rule("collections")
        return str(self.shop.collections.list().items[0].slug)

    @cached_property
    def a_delivery(self) -> Any:
        webhook_id = self.rule("webhooks")
        self.shop.webhooks.update(webhook_id, {"description": "Changed"})
        self.shop.jobs.run_due()
        return self.shop.webhooks.deliveries(webhook_id).items[0]

    @cached_property
    def a_message(self) -> str:
        assert self.an_order
        return str(self.shop.mail.list().items[0].id)

    @cached_property
    def a_document(self) -> str:
        return str(self.shop.invoices.for_order(self.an_order)[0].id)

    @cached_property
    def staff_session(self) -> str:
        password, staff = new_key(), self.shop.staff
        if member := next((member for member in staff.list() if member.email == STAFF), None):
            staff.set_password(member.id, password)
        else:
            staff.add(STAFF, password, role="owner")
        return str(staff.sign_in(STAFF, password))


def restocked(of: Any) -> list[dict[str, Any]]:
    return [{"sku": of.lines[0].sku, "quantity": 1, "outcome": "restock"}]


def _key_of(record: Any) -> str:
    return str(getattr(record, "id", None) or getattr(record, "slug", None) or record.code)


@contextmanager
def open_stage(url: str) -> Iterator[Stage]:
    """No background work runs, so nothing competes with the call being timed."""
    port = free_port()
    settings = Settings(public_url=f"http://{LOOPBACK}:{port}", client_limits="off", allow_private_webhooks=True)
    with ExitStack() as stack:
        shop = stack.enter_context(Shop.open(url, settings=settings))
        if not shop.profile.get().sandbox:
            raise BenchmarkError("This changes the shops it measures, so it takes only sandbox shops.")
        sandbox = stack.enter_context(closing(sandbox_for(shop)))
        profile.announce_sandbox(shop.ctx, stack.enter_context(sandbox.serve()))
        stack.enter_context(loopback.serve(create_app(shop), port))
        stack.enter_context(_rules_restored(shop))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tillwright-wide-")))
        yield Stage(url, shop, sandbox, port, stack.enter_context(loopback.serve(_take_webhook, 0)), folder)


async def _take_webhook(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})


@contextmanager
def _rules_restored(shop: Any) -> Iterator[None]:
    """Opens a pickup counter, and afterward removes whatever would change a later benchmark's work."""
    groups = (shop.promotions, shop.shipping_methods, shop.tax_rates, shop.webhooks, shop.keys)
    before = [{_key_of(record) for record in group.list(limit=250).items} for group in groups]
    try:
        shop.tax_rates.add_class("reduced")
        shop.locations.update("main", {"pickup": True})
        shop.shipping_methods.create({"code": PICKUP, "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
        yield
    finally:
        for group, kept in zip(groups, before, strict=True):
            for key in {_key_of(record) for record in group.list(limit=250).items} - kept:
                (group.revoke if group is shop.keys else group.delete)(key)
        shop.locations.update("main", {"pickup": False})
