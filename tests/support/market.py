"""A sandbox shop with short ways to stock it and buy from it."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from threading import Barrier

import msgspec

from benchmarks.ports import free_port
from tillwright import Settings, Shop
from tillwright.cli.local_stripe import sandbox_for
from tillwright.drafts.views import Draft
from tillwright.errors import Refusal
from tillwright.orders import access
from tillwright.payments import registry

ADDRESS = {
    "name": "Test Shopper",
    "line1": "1 High Street",
    "city": "London",
    "postal_code": "SW1A 1AA",
    "country": "GB",
}


def key():
    return uuid.uuid4().hex


def link_of(draft):
    """What the holder of its link gives as its cart id."""
    return draft.payment_url.rpartition("/")[2]


def units(**quantities):
    return [{"sku": sku, "quantity": quantity} for sku, quantity in quantities.items()]


def at_once(calls):
    """Runs each call on its own thread, all released together. Gives each result, or its refusal."""
    calls = list(calls)
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except Refusal as refusal:
            return refusal

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


class Market:
    """Prices are in GBP with tax added, shipping by `post` is free, manual payment is on, and time is UTC."""

    def __init__(self, shop, sandbox, clock):
        self.shop, self.sandbox, self.clock = shop, sandbox, clock

    def set_up(self):
        self.shop.profile.update({"prices_include_tax": False, "manual_payment": True, "time_zone": "UTC"})
        self.shop.shipping_methods.create({"code": "post", "name": "Post", "prices": {"GBP": 0}})
        return self

    def product(self, sku, price, stock=100, title=None, **variant):
        stock = stock if isinstance(stock, dict) else {"main": stock}
        prices = price if isinstance(price, dict) else {"GBP": price}
        variants = [{"sku": sku, "prices": prices, "stock": stock, **variant}]
        return self.shop.products.create({"title": title or f"Product {sku}", "variants": variants})

    def promotion(self, **fields):
        return self.shop.promotions.create({"name": fields.get("code") or "Offer", "combines": True, **fields})

    def cart(self, lines, code=None, customer_id=None, currency=None, **details):
        """A cart ready to check out. `lines` maps SKUs to quantities."""
        carts, owner = self.shop.carts, {"customer_id": customer_id}
        cart = carts.create(lines=units(**lines), currency=currency, **owner)
        if code:
            carts.apply_coupon(cart.id, code, **owner)
        usual = {"email": "shopper@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
        return carts.update(cart.id, usual | details, **owner)

    def start(self, cart, **options):
        usual = {"expected_total": cart.totals.total, "idempotency_key": key()}
        return self.shop.checkout.start(link_of(cart) if isinstance(cart, Draft) else cart.id, **usual | options)

    def pay(self, checkout, card="4242424242424242"):
        """Pays on the sandbox and comes back, as a shopper does. Returns the order."""
        if checkout.payment_url:
            self.sandbox.pay(checkout.payment_url, card)
        return self.shop.orders.get(self.shop.checkout.confirm(checkout.id).order_id)

    def buy(self, lines, card="4242424242424242", payment_method=None, **details):
        cart = self.cart(lines, **details)
        return self.pay(self.start(cart, payment_method=payment_method, customer_id=details.get("customer_id")), card)

    def ship(self, order, **options):
        return self.shop.shipments.dispatch(self.shop.shipments.create(order.id, **options).id)

    def take_back(self, order, outcome="restock", **quantities):
        """Takes a return through every step. Returns its refund."""
        returns = self.shop.returns
        returned = returns.create(order.id, units(**quantities))
        for step in (returns.approve, returns.ship, returns.receive):
            step(returned.id)
        returns.inspect(returned.id, [line | {"outcome": outcome} for line in units(**quantities)])
        return self.shop.refunds.get(returns.refund(returned.id).refund_id)

    def refund(self, order, **what):
        return self.shop.refunds.create(order.id, **{"idempotency_key": key()} | what)

    def edit(self, order, **what):
        return self.shop.orders.edit(order.id, **{"idempotency_key": key()} | what)

    def open_link(self, order, **options):
        """Opens the provider's page from an order's payment link."""
        now = self.order(order)
        usual = {"expected_amount": now.money.to_pay, "idempotency_key": key(), "customer_id": now.customer_id}
        return self.shop.checkout.pay_order(order.id, **usual | options)

    def key_of(self, order):
        """Its own, as in its emails."""
        return access.key_of(self.shop.ctx, order.id)

    def order(self, order):
        return self.shop.orders.get(order.id)

    def orders(self):
        return self.shop.orders.list(limit=250).items

    def stock(self, sku):
        """On hand, held, committed."""
        level = self.shop.skus.get(sku).stock
        return level.on_hand, level.held, level.committed

    def alerts(self):
        return [alert.kind for alert in self.shop.alerts.list().items]

    def later(self, **duration):
        """Moves the clock on, and lets the sandbox and the background jobs catch up."""
        self.clock.advance(**duration)
        self.sandbox.tick()
        self.shop.jobs.run_due()


def open_market(stack, database_url, clock, **fields):
    Shop.create(database_url, currency="GBP", country="GB", sandbox=True, settings=Settings(), clock=clock).close()
    return reopen_market(stack, database_url, clock, **fields).set_up()


def reopen_market(stack, database_url, clock, **fields):
    """The real Stripe adapter talks to a sandbox on loopback, and both follow `clock`."""
    chosen = Settings(**{"client_limits": "off", "public_url": f"http://127.0.0.1:{free_port()}"} | fields)
    shop = stack.enter_context(Shop.open(database_url, settings=chosen, clock=clock))
    sandbox = stack.enter_context(closing(sandbox_for(shop)))
    url = stack.enter_context(sandbox.serve())
    ctx = replace(shop.ctx, settings=msgspec.structs.replace(chosen, sandbox_url=url))
    return Market(Shop(replace(ctx, providers=registry.assemble(ctx))), sandbox, clock)
