"""A month of orders, placed and handled through the use cases while a clock is moved along."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from tillwright.customers.records import NewCustomer
from tillwright.demo import stories
from tillwright.gift_cards.types import Gift, NewGiftCard
from tillwright.payments.manual import MANUAL
from tillwright.runtime.clock import ManualClock
from tillwright.shop import Shop

Pay = Callable[[str, str], object]  # given a payment page's address and a card number

TEST_CARD = "4242424242424242"
_DISPUTED_CARD = "4000000000000259"
_UNREFUNDABLE_CARD = "4000000000005126"
_BIRTHDAY = Gift("friend@example.com", "Sample Friend", "Happy birthday! Choose something for the new kitchen.")
_HAVE_ACCOUNTS = (1, 2, 4, 5, 6, 7, 15, 16)
_TOWNS = (
    ("London", "N1 9GU"),
    ("Leeds", "LS1 4AP"),
    ("Cardiff", "CF10 1EP"),
    ("Edinburgh", "EH1 1YZ"),
    ("Norwich", "NR2 1NH"),
    ("Manchester", "M1 1AE"),
    ("Brighton", "BN1 1AL"),
)


@dataclass(frozen=True)
class Purchase:
    days_ago: float
    shopper: int
    lines: dict[str, int]
    story: stories.Story = stories.delivered
    card: str | None = TEST_CARD  # None pays by transfer
    code: str | None = None
    shipping: str | None = "standard"
    pickup_point: str | None = None
    note: str | None = None
    gift: Gift | None = None  # whom the goods are for, if they are gift cards
    on_gift_card: int = 0  # the balance of a card, issued by staff, that pays first


PURCHASES = (
    Purchase(28.9, 1, {"MUG-SAGE": 2, "TOWEL-INK": 1}),
    Purchase(27.2, 2, {"LAMP-PLEAT": 1}, code="NEWHOME"),
    Purchase(25.7, 3, {"THROW-CHECK": 1}, stories.returned),
    Purchase(24.1, 4, {"NOTE-FOREST-RULED": 2, "NOTE-OCHRE-PLAIN": 1, "INK-BLUEBLACK": 1}),
    Purchase(22.8, 5, {"MUG-INK": 6, "JUG-STRIPE": 1}, stories.paid_by_transfer, card=None),
    Purchase(21.3, 6, {"CANDLE-FIG": 1, "TAPER-PAIR": 2}, stories.collected, shipping="collect", pickup_point="bath"),
    Purchase(20.4, 20, {"GIFT-50": 1}, stories.waiting, shipping=None, gift=_BIRTHDAY),
    Purchase(19.6, 7, {"BOWL-NEST": 1, "BOOK-SLOW": 1}, stories.partly_refunded),
    Purchase(18.2, 8, {"CLOCK-BEECH": 1}, stories.canceled),
    Purchase(16.9, 9, {"PRINT-HILLS": 1, "LAMP-PLEAT": 1}),
    Purchase(15.4, 1, {"BOARD-LONG": 1, "MUG-RUST": 2}, stories.returned, code="WELCOME10"),
    Purchase(14.5, 21, {"MUG-SAGE": 4}, stories.swapped),
    Purchase(13.8, 10, {"CLASS-PLANNER": 1}, stories.waiting, shipping=None),
    Purchase(12.7, 11, {"COFFEE-SET": 1, "MUG-SAGE": 2}, card=_DISPUTED_CARD, shipping="express"),
    Purchase(11.1, 12, {"VASE-TRIO": 1, "TOWEL-RUST": 2}, stories.partly_refunded, card=_UNREFUNDABLE_CARD),
    Purchase(10.2, 22, {"COFFEE-SET": 1}, on_gift_card=2500),
    Purchase(9.6, 4, {"THROW-CHECK": 1, "CANDLE-FIG": 2}, code="WELCOME10", note="A gift: no prices, please."),
    Purchase(8.3, 13, {"JUG-STRIPE": 1, "TAPER-PAIR": 1}, stories.lost),
    Purchase(7.5, 23, {"CANDLE-FIG": 1}, on_gift_card=5000),
    Purchase(6.8, 14, {"PLANTER-18": 1, "PLANTER-12": 2}, stories.return_requested),
    Purchase(5.2, 15, {"MUG-INK": 4, "TEAPOT-INK": 1}, stories.sent_in_part),
    Purchase(4.1, 7, {"BOARD-ROUND": 1, "BOOK-SLOW": 1, "TOWEL-INK": 2}, stories.credited),
    Purchase(2.9, 16, {"MUG-SAGE": 8, "COFFEE-SET": 1}, stories.waiting, card=None, note="For the studio kitchen."),
    Purchase(1.9, 17, {"VASE-TRIO": 1, "PRINT-HILLS": 1}, code="NEWHOME"),
    Purchase(
        0.9, 6, {"NOTE-OCHRE-RULED": 1, "PENCIL-SIX": 2}, stories.collected, shipping="collect", pickup_point="main"
    ),
    Purchase(0.5, 18, {"BOWL-NEST": 1, "MUG-RUST": 4}, shipping="express"),
    Purchase(0.3, 24, {"VASE-TRIO": 1}, stories.added_to),
    Purchase(0.1, 19, {"CLOCK-BEECH": 1, "INK-BLUEBLACK": 1}, code="WELCOME10"),
    Purchase(0.02, 2, {"THROW-CHECK": 1, "TAPER-PAIR": 2}),
)


def trade(shop: Shop, clock: ManualClock, pay: Pay, until: datetime) -> None:
    """Takes every step in order of time. Stories that would run past `until` are left where they stand."""
    due = [(until - timedelta(days=p.days_ago), n, _live(shop, pay, p)) for n, p in enumerate(PURCHASES)]
    due.append((clock.now, len(due), _background_work(shop)))
    heapq.heapify(due)
    while due and due[0][0] < until:
        clock.now, n, steps = heapq.heappop(due)
        if (hours := next(steps, None)) is not None:
            heapq.heappush(due, (clock.now + timedelta(hours=hours), n, steps))
    clock.now = until
    shop.acting_as(None).jobs.run_due()


def _background_work(shop: Shop) -> stories.Steps:
    jobs = shop.acting_as(None).jobs
    while True:
        yield 47
        jobs.run_due()


def _live(shop: Shop, pay: Pay, purchase: Purchase) -> stories.Steps:
    card = NewGiftCard(amount=purchase.on_gift_card, currency="GBP", note="Sold at the counter")
    code = shop.gift_cards.create(card).code if card.amount else None
    yield from purchase.story(shop, _place(shop.acting_as(None), pay, purchase, code))


def _place(shop: Shop, pay: Pay, purchase: Purchase, gift_card_code: str | None) -> str:
    """Returns the order's id."""
    owner = _account(shop, purchase.shopper) if purchase.shopper in _HAVE_ACCOUNTS else None
    cart = shop.carts.create(customer_id=owner)
    for sku, quantity in purchase.lines.items():
        shop.carts.add_line(cart.id, sku, quantity, gift=purchase.gift, customer_id=owner)
    if gift_card_code:
        shop.carts.apply_gift_card(cart.id, gift_card_code, customer_id=owner)
    if purchase.code:
        shop.carts.apply_coupon(cart.id, purchase.code, customer_id=owner)
    cart = shop.carts.update(cart.id, _details(purchase), customer_id=owner)
    checkout = shop.checkout.start(
        cart.id,
        expected_total=cart.totals.total,
        idempotency_key=f"sample-{purchase.days_ago}",
        payment_method=None if purchase.card else MANUAL,
        customer_id=owner,
    )
    if checkout.payment_url and purchase.card:
        pay(checkout.payment_url, purchase.card)
        checkout = shop.checkout.confirm(checkout.id, customer_id=owner)
    assert checkout.order_id
    return checkout.order_id


def _account(shop: Shop, shopper: int) -> str:
    email = _email(shopper)
    known = shop.customers.list(q=email).items
    return (known[0] if known else shop.customers.create(NewCustomer(email=email, name=_name(shopper)))).id


def _name(shopper: int) -> str:
    return f"Sample Shopper {shopper}"


def _email(shopper: int) -> str:
    return f"shopper{shopper}@example.com"


def _details(purchase: Purchase) -> Any:
    n = purchase.shopper
    city, postal_code = _TOWNS[n % len(_TOWNS)]
    address = {"name": _name(n), "line1": f"{n} Example Road", "city": city, "postal_code": postal_code}
    is_posted = purchase.shipping and not purchase.pickup_point
    return {
        "email": _email(n),
        "shipping_address" if is_posted else "billing_address": address | {"country": "GB"},
        "shipping_method": purchase.shipping,
        "pickup_point": purchase.pickup_point,
        "note": purchase.note,
    }
