"""Random orders put through random steps, beside a model that only counts.

Set AFTER_SALE_EXAMPLES for a longer run.
"""

import os
from collections import Counter
from contextlib import ExitStack
from fractions import Fraction
from math import floor
from shutil import copy
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.after_sale.steps import balance, outcomes, received, refused
from tests.support.market import open_market, units
from tillwright.runtime.clock import ManualClock

SKUS = ("A", "B", "C")
LOCATIONS = ("main", "north")
STOCK = 200
choice = st.randoms(use_true_random=False)


def some_of(rng, counts):
    """At least one unit."""
    chosen = +Counter({sku: rng.randint(0, n) for sku, n in sorted(counts.items())})
    return chosen or Counter([min(+counts)])


class Model:
    """Where the units are, and what the shopper has been let off."""

    def __init__(self, order):
        self.cost = {line.sku: (line.total, line.quantity) for line in order.lines}
        self.ordered = Counter({line.sku: line.quantity for line in order.lines})
        self.total, self.shipping_left = order.totals.total, order.shipping.total
        self.open = Counter(self.ordered)
        self.packed, self.shipped, self.lost, self.written_off = Counter(), Counter(), Counter(), Counter()
        self.returning, self.returned, self.canceled, self.credited = Counter(), Counter(), Counter(), Counter()
        self.on_hand = Counter(dict.fromkeys(self.ordered, 2 * STOCK))
        self.let_off, self.captured, self.exchanged = 0, False, False

    def move(self, counts, source, target):
        source -= counts
        target += counts

    @property
    def payable(self):
        """Units that reached the shopper and have not been paid back."""
        return self.shipped + self.returning + self.returned + self.canceled + self.written_off - self.credited

    def worth(self, counts):
        def first(sku, taken):
            cost, quantity = self.cost[sku]
            return floor(Fraction(cost * taken, quantity) + Fraction(1, 2))

        return sum(first(sku, self.credited[sku] + n) - first(sku, self.credited[sku]) for sku, n in counts.items())

    def credit(self, counts, shipping=False):
        amount = min(self.worth(counts) + shipping * self.shipping_left, self.total - self.let_off)
        self.credited += counts
        self.shipping_left *= not shipping
        self.let_off += amount
        return amount

    def cancel(self, counts):
        """Returns whether that gives the shipping back."""
        loose = counts & self.open
        self.move(loose, self.open, self.canceled)
        self.move(counts - loose, self.packed, self.canceled)
        return bool(counts) and self.canceled == self.ordered and not self.exchanged


class AfterSale(RuleBasedStateMachine):
    def __init__(self, blank):
        super().__init__()
        self.stack, self.model = ExitStack(), None
        file = copy(blank, self.stack.enter_context(TemporaryDirectory()))
        self.market = open_market(self.stack, f"sqlite:///{file}", ManualClock())
        self.shop, self.waiting, self.goodwill = self.market.shop, [], 0

    @initialize(
        lines=st.dictionaries(st.sampled_from(SKUS), st.tuples(st.integers(150, 9999), st.integers(1, 7)), min_size=1),
        percent=st.sampled_from([None, "7", "33.3"]),
        off=st.integers(0, 40),
        tax=st.sampled_from(["0", "8.875", "20"]),
        included=st.booleans(),
        shipping=st.integers(0, 999),
        capture=st.sampled_from(["dispatch", "checkout"]),
    )
    def buy(self, lines, percent, off, tax, included, shipping, capture):
        market, shop = self.market, self.shop
        shop.profile.update({"prices_include_tax": included, "capture": capture})
        shop.locations.create({"code": "north", "name": "North"})
        shop.shipping_methods.update("post", {"prices": {"GBP": shipping}})
        shop.tax_rates.create({"name": "Tax", "country": "GB", "percent": tax})
        if percent:
            market.promotion(percent=percent)
        if off:
            market.promotion(amounts={"GBP": off})
        for sku, (price, _) in lines.items():
            market.product(sku, price, stock={"main": 1, "north": STOCK})
        self.order = market.buy({sku: quantity for sku, (_, quantity) in lines.items()})
        for sku in lines:
            shop.skus.adjust_stock(sku, change=STOCK - 1)
        self.model = Model(self.order)
        self.model.captured = capture == "checkout"

    def parcels(self, state):
        return [parcel for parcel in self.now.shipments if parcel.state == state]

    def contents(self, parcel):
        return sum((Counter({line.sku: line.quantity}) for line in parcel.lines), Counter())

    @precondition(lambda self: self.model.open or self.model.lost)
    @rule(rng=choice, location=st.sampled_from(LOCATIONS), send=st.booleans())
    def pack(self, rng, location, send):
        m = self.model
        counts = some_of(rng, m.open + m.lost)
        parcel = self.shop.shipments.create(self.order.id, location=location, lines=units(**counts))
        fresh = counts & m.open
        m.move(fresh, m.open, m.packed)
        m.move(counts - fresh, m.lost, m.packed)
        if send:
            self.send(parcel)

    @precondition(lambda self: self.model.packed)
    @rule(rng=choice)
    def ship(self, rng):
        self.send(rng.choice(self.parcels("packing")))

    def send(self, parcel):
        m, counts = self.model, self.contents(parcel)
        assert self.shop.shipments.dispatch(parcel.id).state == "dispatched"
        m.move(counts, m.packed, m.shipped)
        m.on_hand -= counts
        m.captured = m.captured or m.let_off < m.total

    @precondition(lambda self: self.parcels("dispatched"))
    @rule(rng=choice, reship=st.booleans())
    def lose(self, rng, reship):
        m, parcel = self.model, rng.choice(self.parcels("dispatched"))
        counts = self.contents(parcel)
        if counts - m.shipped:
            with refused("wrong_state"):
                self.shop.shipments.lose(parcel.id)
            return
        self.shop.shipments.lose(parcel.id)
        unpaid = counts & m.payable
        m.move(unpaid, m.shipped, m.lost)
        m.move(counts - unpaid, m.shipped, m.written_off)
        if reship and (again := counts & m.lost):
            self.shop.shipments.reship(parcel.id)
            m.move(again, m.lost, m.open)

    @precondition(lambda self: self.model.open or self.model.packed)
    @rule(rng=choice)
    def cancel(self, rng):
        m = self.model
        counts = some_of(rng, m.open + m.packed)
        preview = self.shop.orders.preview_cancellation(self.order.id, lines=units(**counts))
        credit = self.shop.orders.cancel(self.order.id, lines=units(**counts))
        assert preview.amount == credit.amount == m.credit(counts, m.cancel(counts))

    @precondition(lambda self: self.model.shipped)
    @rule(rng=choice)
    def send_back(self, rng):
        m = self.model
        counts = some_of(rng, m.shipped)
        self.waiting.append((received(self.market, self.order, **counts).id, counts))
        m.move(counts, m.shipped, m.returning)

    @precondition(lambda self: self.waiting)
    @rule(rng=choice, outcome=st.sampled_from(["restock", "damaged"]), exchange=st.booleans())
    def settle_return(self, rng, outcome, exchange):
        m, returns = self.model, self.shop.returns
        return_id, counts = self.waiting.pop(rng.randrange(len(self.waiting)))
        returns.inspect(return_id, outcomes(outcome, **counts))
        m.move(counts, m.returning, m.returned)
        if outcome == "restock":
            m.on_hand += counts
        swapped = some_of(rng, counts & m.payable) if exchange and counts & m.payable else Counter()
        done = returns.exchange(return_id, lines=units(**swapped)) if swapped else returns.refund(return_id)
        m.move(swapped, m.returned, m.open)
        m.exchanged = m.exchanged or bool(swapped)
        paid = self.shop.refunds.get(done.refund_id).amount if done.refund_id else 0
        assert paid == m.credit((counts - swapped) & m.payable)

    @precondition(lambda self: self.model.credited != self.model.ordered)
    @rule(rng=choice, shipping=st.booleans())
    def refund_units(self, rng, shipping):
        self.refund(some_of(rng, self.model.ordered - self.model.credited), shipping)

    def refund(self, counts, shipping):
        m = self.model
        lost = counts & m.lost
        unsent = (counts - lost) & (m.open + m.packed)
        if m.let_off == m.total and not (lost or unsent):
            with refused("exceeds_refundable"):
                self.market.refund(self.order, lines=units(**counts), shipping=shipping)
            return
        credit = self.market.refund(self.order, lines=units(**counts), shipping=shipping)
        m.move(lost, m.lost, m.written_off)
        assert credit.amount == m.credit(counts, m.cancel(unsent) or shipping)

    @rule(amount=st.integers(1, 300))
    def give_goodwill(self, amount):
        m = self.model
        if m.captured and amount <= m.total - m.let_off:
            self.market.refund(self.order, amount=amount)
            m.let_off += amount
            self.goodwill += amount
        else:
            with refused("exceeds_refundable"):
                self.market.refund(self.order, amount=amount)

    @invariant()
    def agrees_with_the_model(self):
        m = self.model
        self.now = order = self.market.order(self.order)
        assert order.totals == self.order.totals
        for line in order.lines:
            buckets = ("open", "packed", "shipped", "lost", "written_off", "returning", "returned", "canceled")
            assert line.units == +Counter({bucket: getattr(m, bucket)[line.sku] for bucket in buckets})
            assert (sum(line.units.values()), line.credited) == (line.quantity, m.credited[line.sku])
            assert self.market.stock(line.sku) == (m.on_hand[line.sku], 0, (m.open + m.packed)[line.sku])
        kept = m.total - m.let_off if m.captured else 0
        assert order.money.captured - order.money.refunded == order.money.refundable == balance(self.market) == kept

    def teardown(self):
        with self.stack:
            if self.model:
                self.refund_the_rest()

    def refund_the_rest(self):
        m = self.model
        if rest := m.ordered - m.credited:
            self.refund(rest, shipping=False)
        self.agrees_with_the_model()
        if not self.goodwill:
            goods = sum(refund.amount - refund.shipping for refund in self.now.refunds)
            assert goods == sum(line.total for line in self.order.lines)
        assert self.shop.audit.run().faults == []


def test_money_and_units_are_conserved(blank_sqlite):
    examples = int(os.environ.get("AFTER_SALE_EXAMPLES", 8))
    run_state_machine_as_test(
        lambda: AfterSale(blank_sqlite), settings=settings(max_examples=examples, stateful_step_count=25)
    )
