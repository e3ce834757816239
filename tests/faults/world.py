"""A simulated shop, and what its shoppers, staff and providers have in hand."""

import random
from collections import Counter, deque
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from tillwright import Shop
from tillwright.errors import Refusal
from tillwright.orders.tables import orders
from tillwright.sandbox.errors import SandboxError

# Product: its price, and what sets its two variants apart from the usual.
CATALOG = {
    "MUG": (1199, {}),
    "RUG": (24_999, {}),
    "PEN": (101, {}),
    "RARE": (4001, {}),
    "SOON": (3333, {"backorder": True}),
    "PRINT": (1750, {"track_inventory": False}),
    "EBOOK": (799, {"track_inventory": False, "requires_shipping": False}),
    "TICKET": (2500, {"requires_shipping": False}),
    "CARD": (3000, {"gift_card": True, "track_inventory": False, "stock": {}}),
}
SKUS = [f"{product}-{size}" for product in CATALOG for size in "SL"]
COUNTED = [sku for sku in SKUS if CATALOG[sku[:-2]][1].get("track_inventory", True)]
LOCATIONS = ("main", "north")
METHODS = ("post", "fast", "pickup")
CURRENCIES = ("GBP", "EUR")
_RECENT_ORDERS = select(orders.c.id).order_by(orders.c.number.desc()).limit(12)
_CALLS = frozenset({"create_session", "session", "close_session", "accept", "payment", "capture", "void", "refund"})


class Overtaken:
    """A provider whose calls are sometimes overtaken by other work, on their way out or back. A race, but seeded."""

    def __init__(self, provider, meanwhile):
        self._provider, self._meanwhile = provider, meanwhile

    def __getattr__(self, name):
        def call(*args, **kwargs):
            self._meanwhile()
            try:
                return getattr(self._provider, name)(*args, **kwargs)
            finally:
                self._meanwhile()

        return call if name in _CALLS else getattr(self._provider, name)


class World:
    def __init__(self, market, seed, actions):
        self.random, self.seed = random.Random(seed), seed
        self.sandbox, self.stripe_clock, self.skew = market.sandbox, market.clock, timedelta()
        ctx = market.shop.ctx
        providers = ctx.providers | {
            name: Overtaken(ctx.providers[name], self.meanwhile) for name in ("stripe", "paypal")
        }
        self.shop = Shop(replace(ctx, clock=lambda: self.stripe_clock() + self.skew, providers=providers))
        self.carts, self.checkouts, self.intents = deque(maxlen=8), deque(maxlen=6), deque(maxlen=8)
        self.accepted = {}  # checkout id: what its shopper was asked to pay
        self.cards = deque(maxlen=6)  # gift cards, each with a code
        self.given = Counter()  # card id: what staff put on it
        self.paid = set()  # checkout ids
        self.done, self.refused = Counter(), Counter()
        self.outage = 0  # operations until the providers are back
        self.calm = False
        self._actions, self._weights = list(actions), list(actions.values())
        self._nested, self._focus = False, None
        self._stock_up(market)

    def _stock_up(self, market):
        shop = self.shop
        shop.locations.create({"code": "north", "name": "North", "pickup": True})
        shop.profile.update({"paypal": True, "payment_link_days": 1})
        shop.shipping_methods.create({"code": "fast", "name": "Fast", "prices": dict.fromkeys(CURRENCIES, 999)})
        shop.shipping_methods.update("post", {"prices": dict.fromkeys(CURRENCIES, 395)})
        shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
        for name, (price, fields) in CATALOG.items():
            stock = dict.fromkeys(LOCATIONS, 1 if name in ("RARE", "SOON") else 9)
            usual = {"prices": dict.fromkeys(CURRENCIES, price), "stock": stock}
            variants = [{"sku": f"{name}-{size}", "options": {"Size": size}} | usual | fields for size in "SL"]
            shop.products.create({"title": name, "variants": variants})
        market.promotion(buy=2, get=1, skus=["PEN-S", "PEN-L"])
        market.promotion(code="ONCE", percent="15", max_uses_per_customer=1)
        market.promotion(code="SHIP", applies_to="shipping", percent="100")
        self.limited = market.promotion(code="FEW", amounts=dict.fromkeys(CURRENCIES, 1000), max_uses=3).id
        self.batch = market.promotion(requires_code=True, percent="33").id
        self.codes = deque(shop.promotions.generate_codes(self.batch, count=1), maxlen=2)
        self.customers = [shop.customers.create({"email": f"customer{n}@example.com"}).id for n in range(5)]

    def step(self):
        (action,) = self.random.choices(self._actions, self._weights)
        if not self._nested:
            self._focus = None
        try:
            outcome = action(self)
        except (Refusal, SandboxError) as refusal:
            self.refused[action.__name__, getattr(refusal, "code", None) or type(refusal).__name__] += 1
        else:
            if outcome is not False:  # False: there was nothing to do it to
                self.done[action.__name__] += 1

    @property
    def operations(self):
        return self.done.total() + self.refused.total()

    def meanwhile(self):
        if not (self._nested or self.calm) and self.chance(0.15):
            self._nested = True
            try:
                self.step()
            finally:
                self._nested = False

    def chance(self, share):
        return self.random.random() < share

    def pick(self, choices):
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def order(self):
        """A recent order. Work that overtakes a call falls on that call's order."""
        if self._focus is None:
            with self.shop.ctx.read() as tx:
                self._focus = self.pick(tx.scalars(_RECENT_ORDERS))
        return self._focus and self.shop.orders.get(self._focus)

    def intent(self):
        """A recent payment, which the shop may not have heard of yet."""
        order = self.order() if self._focus or self.chance(0.6) else None
        return self.pick(p.reference for p in order.payments if p.reference) if order else self.pick(self.intents)

    def dashboard_of(self, reference):
        return (self.sandbox if reference.startswith("pi_") else self.sandbox.paypal).dashboard

    def pay(self, checkout, *means):
        """On its provider's page. Returns the payment's reference."""
        paid = self.sandbox.pay(checkout.payment_url, *means)
        self.paid.add(checkout.id)
        return paid["id"] if checkout.payment_method == "paypal" else paid["payment_intent"]

    def some(self, quantities):
        """Some of these units, as request lines."""
        offered = [(sku, most) for sku, most in quantities if most > 0]
        chosen = self.random.sample(offered, self.random.randint(1, len(offered))) if offered else []
        return [{"sku": sku, "quantity": self.random.randint(1, most)} for sku, most in chosen]
