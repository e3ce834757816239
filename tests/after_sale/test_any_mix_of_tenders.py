"""Whatever is done to an order, giving everything back leaves each tender with exactly what it had.

Set AFTER_SALE_EXAMPLES for a longer run.
"""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from tests.after_sale.steps import balance, inspected
from tests.support.market import key, units
from tillwright.errors import Conflict, InvalidInput

SKUS = {"S": 1999, "M": 1999, "XL": 2403, "BOOK": 777}
ORDERS = int(os.environ.get("AFTER_SALE_EXAMPLES", "20"))


class Story:
    def __init__(self, market, rng):
        self.market, self.shop, self.rng = market, market.shop, rng
        self.cards = [
            self.shop.gift_cards.create({"amount": rng.randint(1, 4000), "currency": "GBP"}) for _ in range(2)
        ]
        self.shop.profile.update(
            {"prices_include_tax": rng.random() < 0.5, "capture": rng.choice(["dispatch", "checkout"])}
        )
        lines = {sku: rng.randint(1, 4) for sku in rng.sample(sorted(SKUS), 2)}
        cart = market.cart(lines, code=rng.choice([None, "THIRD"]), shipping_method=rng.choice(["post", "courier"]))
        for card in self.cards[: rng.randint(0, 2)]:
            cart = self.shop.carts.apply_gift_card(cart.id, card.code)
        self.order = market.pay(market.start(cart, payment_method=rng.choice(["stripe", "stripe", "manual"])))

    def within(self, *places):
        found = Counter()
        for line in self.market.order(self.order).lines:
            found[line.sku] += sum(line.units.get(place, 0) for place in places)
        return +found

    def some(self, counts):
        return +Counter({sku: self.rng.randint(0, n) for sku, n in sorted(counts.items())})

    def additions(self):
        price = self.rng.choice([{}, {}, {"unit_price": self.rng.randint(0, 3000)}])
        return [{"sku": self.rng.choice(sorted(SKUS)), "quantity": self.rng.randint(1, 2), **price}]

    def edit(self):
        asked = {"remove": units(**self.some(self.within("open"))), "add": self.additions()[: self.rng.randint(0, 3)]}
        asked["shipping_method"] = self.rng.choice([None, None, "post", "courier"])
        before, seen = self.market.order(self.order), self.shop.orders.preview_edit(self.order.id, **asked)
        edit = self.market.edit(self.order, **asked, expected_fingerprint=seen.fingerprint)
        after = self.market.order(self.order)
        assert seen.difference == edit.difference == after.money.total - before.money.total
        assert (seen.paid_out, seen.to_pay, after.totals) == (edit.paid_out, after.money.to_pay, before.totals)

    def cancel(self):
        self.shop.orders.cancel(self.order.id, lines=units(**self.some(self.within("open"))))

    def pay(self):
        if not self.market.order(self.order).money.to_pay:
            raise Conflict("Nothing to pay.")
        if self.rng.random() < 0.7:
            self.market.pay(self.market.open_link(self.order))
        else:
            self.shop.orders.mark_paid(self.order.id, amount=self.rng.choice([None, 500]))

    def ship(self):
        parcel = self.shop.shipments.create(self.order.id, lines=units(**self.some(self.within("open"))))
        try:
            self.shop.shipments.dispatch(parcel.id, allow_unpaid=self.rng.random() < 0.3)
        except Conflict:
            self.shop.shipments.discard(parcel.id)
            raise

    def take_back(self):
        self.market.take_back(self.order, **self.some(self.within("shipped")))

    def exchange(self):
        returned = inspected(self.market, self.order, **self.some(self.within("shipped")))
        try:
            self.shop.returns.exchange(returned.id, add=self.additions())
        finally:
            with suppress(Conflict):
                self.shop.returns.refund(returned.id)

    def goodwill(self):
        self.market.refund(self.order, amount=self.rng.randint(1, 900), shipping=self.rng.random() < 0.3)

    def give_everything_back(self):
        if self.within("open"):
            self.shop.orders.cancel(self.order.id)
        if with_shopper := self.within("shipped"):
            self.market.take_back(self.order, **with_shopper)
        with suppress(Conflict):
            self.market.refund(self.order, shipping=True)
        if overpaid := self.market.order(self.order).money.owed_back:
            self.shop.refunds.create(self.order.id, amount=overpaid, idempotency_key=key())


@pytest.mark.both_databases
def test_each_tender_is_given_back_exactly_what_it_paid(market, courier):
    variants = [{"sku": sku, "prices": {"GBP": SKUS[sku]}, "stock": {"main": 10**6}} for sku in ("S", "M", "XL")]
    market.shop.products.create({"title": "Shirt", "variants": variants})
    market.shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "5.5", "tax_class": "reduced"})
    market.product("BOOK", SKUS["BOOK"], stock=10**6, tax_class="reduced")
    market.promotion(code="THIRD", percent="33.3")
    done = Counter()
    for seed in range(ORDERS):
        story = Story(market, rng := random.Random(seed))
        steps = ("edit", "edit", "edit", "pay", "pay", "ship", "ship", "cancel", "take_back", "exchange", "goodwill")
        for step in rng.choices(steps, k=12):
            with suppress(Conflict, InvalidInput):
                getattr(story, step)()
                done[step] += 1
        story.give_everything_back()
        order = market.order(story.order)
        moved = Counter()
        for operation in order.operations:
            assert operation.state == "succeeded", seed
            moved[operation.payment_id] += -operation.amount if operation.kind == "refund" else operation.amount
        assert (order.money.total, set(moved.values()) | {0}, balance(market)) == (0, {0}, 0), seed
        assert [market.shop.gift_cards.get(c.id).balance for c in story.cards] == [c.balance for c in story.cards], seed
        assert all(payment.state in ("captured", "voided") for payment in order.payments), seed
    assert done.keys() == set(steps)
    assert {market.stock(sku) for sku in SKUS} == {(10**6, 0, 0)}
    market.later(minutes=1)
