"""Orders that are really placed and handled: the settled ones that are copied, and the newest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from benchmarks import catalog
from benchmarks.buying import Buyer
from tillwright.customers.records import NewCustomer
from tillwright.demo import stories
from tillwright.demo.trading import TEST_CARD
from tillwright.runtime.clock import ManualClock
from tillwright.values import ids

# In every id, name and email that a copy must change. Nothing made at a real time has it.
MARK = "_0000000"
REGULAR = "regular@example.com"  # has no mark, so this shopper has an order in every copy

SETTLED = (
    *[stories.delivered] * 14,
    *[stories.paid_by_transfer] * 2,
    stories.canceled,
    stories.returned,
    stories.partly_refunded,
    stories.returned,
)
NEWEST = (
    *[stories.waiting] * 4,
    *[stories.delivered] * 3,
    stories.return_requested,
    stories.sent_in_part,
    stories.lost,
)


@contextmanager
def marked_ids() -> Iterator[None]:
    """Ids begin with the time in microseconds. Counting from zero in its place gives each the mark."""
    with patch.object(ids, "time", SimpleNamespace(time_ns=count(0, 1_000).__next__)):
        yield


def trade(
    buyer: Buyer, clock: ManualClock, plots: Sequence[stories.Story], orders: int, period: timedelta, mark: str = ""
) -> None:
    """Spreads the orders evenly over the period. Each story is played out at once."""
    shop, start = buyer.shop, clock.now
    for n in range(orders):
        clock.now = start + period * n / orders
        story, name = plots[n % len(plots)], f"Sample Shopper {n}{mark}"
        email = f"shopper{n}{mark}@example.com" if n else REGULAR
        customer_id = shop.customers.create(NewCustomer(email=email, name=name)).id if n % 3 == 1 else None
        cart = buyer.cart(
            buyer.dice.choice((1, 1, 2, 2, 3, 5)),
            code=buyer.dice.random() < 0.25,
            customer_id=customer_id,
            email=email,
            shipping_address=catalog.ADDRESS._asdict() | {"name": name},
        )
        by_transfer = story is stories.paid_by_transfer or (story is stories.waiting and n % 2)
        order_id = buyer.order(cart, card=None if by_transfer else TEST_CARD, customer_id=customer_id)
        for _ in story(shop.acting_as("staff@example.com"), order_id):
            pass
    clock.now = start + period
    shop.jobs.run_due()
