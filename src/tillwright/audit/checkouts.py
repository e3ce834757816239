"""Each checkout against what it holds, and against its order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from sqlalchemy import select

from tillwright.audit.coupons import Uses
from tillwright.audit.faults import Breach, Pass, Promise, differences, keys_of
from tillwright.audit.gift_cards import held_by
from tillwright.audit.quotes import quote_breaches, same_totals, totals_of
from tillwright.audit.stock import moved_by
from tillwright.carts.staff_terms import DISCOUNT_RULE
from tillwright.checkout.records import checkouts
from tillwright.orders.tables import orders
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among
from tillwright.values.custom_skus import is_custom

_c, _paid = checkouts.c, orders.alias("paid")
_WITH_ORDERS = (
    select(_c.id, _c.state, _c.order_id, _c.check_at, _c.request, _c.claims, _c.contact, _c.terms)
    .add_columns(_c.cart_id, _c.pays_order, *totals_of(checkouts))
    .add_columns(orders.c.id.label("became"), _paid.c.id.label("pays"))
    .select_from(checkouts)
    .outerjoin(orders, orders.c.checkout_id == _c.id)
    .outerjoin(_paid, _c.pays_order & (_paid.c.id == _c.cart_id))
    .where(among(_c.id, "ids"))
    .order_by(_c.id)
)
_UNFLAGGED_ORDERS = (
    select(_c.cart_id)
    .join(orders, orders.c.checkout_id == _c.id)
    .where(among(_c.cart_id, "ids"), orders.c.review_reasons == ())
)


def examine(tx: Tx, ids: Sequence[str]) -> Iterator[tuple[str, Promise, str]]:
    rows, moved = tx.all(_WITH_ORDERS, ids=ids), moved_by(tx, ids)
    on_cards = held_by(tx, ids)
    uses = Uses(tx, {row.id: row.terms.quote for row in rows if not row.became})
    placed = Counter(tx.scalars(_UNFLAGGED_ORDERS, ids={row.cart_id for row in rows if _is_draft(row)}))
    for row in rows:
        breaches = chain(
            _standing(row),
            _hold(row, moved[row.id]),
            _cards(row, on_cards[row.id]),
            _staff_terms(row, placed[row.cart_id]),
        )
        if not row.became:  # or else its order answers for these
            breaches = chain(
                breaches, quote_breaches(row.terms.quote), uses.breaches(row.id, holding=row.state == "open")
            )
        for promise, message in breaches:
            yield row.id, promise, message


def _standing(row: Row) -> Iterator[Breach]:
    if row.state not in ("open", "completed", "abandoned", "expired"):
        yield "records_are_readable", f"Its state {row.state!r} is unknown."
    elif row.pays_order:
        if row.became or not row.pays or row.order_id != (row.pays if row.state == "completed" else None):
            yield "payment_is_one_order", f"It is a payment link of {row.cart_id}, but does not pay just that order."
    elif row.state == "completed" and not row.became:
        yield "payment_is_one_order", "It is completed, but has no order."
    elif row.order_id != row.became:
        yield "payment_is_one_order", f"It names the order {row.order_id}, but became {row.became}."
    if row.state == "open" and row.check_at is None:
        yield "payment_is_one_order", "It is open, but is never due to be checked with its provider."
    if not same_totals(row, row.terms.quote):
        yield "quote_is_charge", "Its totals differ from those of its quote."


def _hold(row: Row, moved: Sequence[Row]) -> Iterator[Breach]:
    held: Counter[tuple[str, str]] = Counter()
    claimed: Counter[tuple[str, str]] = Counter()
    for movement in moved:
        held[movement.sku, movement.location] += movement.held
    for part in row.claims.stock if row.state == "open" else ():
        claimed[part.sku, part.location] += part.quantity
    for message in differences("Units held", held, claimed):
        yield "nothing_sold_twice", message


def _cards(row: Row, held: Counter[str]) -> Iterator[Breach]:
    shares = {share.id: share.amount for share in row.terms.gift_cards if row.state == "open"}
    for message in differences("The amount held", held, shares):
        yield "nothing_sold_twice", message


def _is_draft(row: Row) -> bool:
    return bool(row.cart_id.startswith("draft_"))


def _staff_terms(row: Row, placed: int) -> Iterator[Breach]:
    """`placed` leaves out an order that was flagged because its draft had been paid through another page."""
    quote = row.terms.quote
    if not _is_draft(row):
        has_custom = any(is_custom(line.sku) for line in quote.lines)
        if has_custom or any(adjustment.rule == DISCOUNT_RULE for adjustment in quote.adjustments):
            yield "quote_is_charge", "It has a custom line or a discount from staff, but is not a draft's."
    elif row.claims.promotions:
        yield "quote_is_charge", "It is a draft's, but takes a promotion."
    if row.became and placed > 1:
        yield "payment_is_one_order", f"Its draft {row.cart_id} became {placed} orders."


PASS = Pass("checkouts", "checkout", [keys_of(_c.id)], examine)
