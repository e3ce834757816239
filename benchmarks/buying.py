"""Buys from the benchmark's shop through the library, paying in its sandbox."""

import random
import secrets
from dataclasses import dataclass, field
from typing import Any

from benchmarks import catalog
from tillwright import Shop
from tillwright.carts.views import Cart
from tillwright.checkout.records import Checkout
from tillwright.demo.trading import TEST_CARD, Pay
from tillwright.values.fields import Units


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass
class Buyer:
    shop: Shop
    pay: Pay
    dice: random.Random = field(default_factory=lambda: random.Random(1))

    def lines(self, count: int = 3) -> tuple[Units, ...]:
        items = self.dice.sample(catalog.EVERYDAY_ITEMS, count)
        return tuple(Units(item.sku, self.dice.choice((1, 1, 1, 2, 3))) for item in items)

    def cart(self, lines: int = 3, *, code: bool = False, customer_id: str | None = None, **details: Any) -> Cart:
        """A cart that is ready to check out."""
        carts = self.shop.carts
        cart = carts.create(lines=self.lines(lines), customer_id=customer_id)
        if code:
            carts.apply_coupon(cart.id, catalog.COUPON_CODE, customer_id=customer_id)
        usual = {
            "email": "shopper@example.com",
            "shipping_address": catalog.ADDRESS._asdict(),
            "shipping_method": catalog.SHIPPING_CODE,
        }
        return carts.update(cart.id, usual | details, customer_id=customer_id)

    def start(self, cart: Cart, *, card: str | None = TEST_CARD, customer_id: str | None = None) -> Checkout:
        """With no card, it is paid by transfer and becomes an order at once."""
        return self.shop.checkout.start(
            cart.id,
            expected_total=cart.totals.total,
            idempotency_key=new_key(),
            payment_method="stripe" if card else "manual",
            customer_id=customer_id,
        )

    def order(self, cart: Cart | None = None, *, card: str | None = TEST_CARD, customer_id: str | None = None) -> str:
        checkout = self.start(cart or self.cart(customer_id=customer_id), card=card, customer_id=customer_id)
        if card and checkout.payment_url:
            self.pay(checkout.payment_url, card)
            checkout = self.shop.checkout.confirm(checkout.id, customer_id=customer_id)
        assert checkout.order_id
        return checkout.order_id
