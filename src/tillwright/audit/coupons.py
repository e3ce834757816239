"""Uses of promotions against the quotes that took them, their counters and their limits."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Executable, bindparam, exists, func, select, true

from tillwright.audit.faults import Breach, Pass, Promise, grouped, keys_of
from tillwright.checkout.records import checkouts
from tillwright.orders.tables import orders
from tillwright.pricing import Quote
from tillwright.promotions.tables import codes, promotions, uses
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox.events import events

_CLOCKS_DIFFER = timedelta(minutes=10)
_p, _u, _k, _o, _c = promotions.c, uses.c, codes.c, orders.c, checkouts.c
_of_promotion = _u.promotion_id == bindparam("promotion")
_PROMOTIONS = select(_p.id, _p.slots_taken, _p.spec).where(among(_p.id, "ids")).order_by(_p.id)
_EXISTING = select(_p.id).where(among(_p.id, "ids"))
_OF_CHECKOUTS = select(_u.checkout_id, _u.promotion_id, _u.code).where(among(_u.checkout_id, "ids"))
_COUNTED = select(func.count()).select_from(uses).where(_of_promotion, _u.counted == true())
_BY_NOBODY = select(_u.checkout_id).where(
    _of_promotion, ~exists().where(_c.id == _u.checkout_id), ~exists().where(_o.checkout_id == _u.checkout_id)
)
_single_use = select(_k.code).where(_k.promotion_id == bindparam("promotion"), _k.single_use == true())
_taken = _single_use.where(_k.taken == true())
_used = select(_u.code).join(codes, _k.code == _u.code).where(_of_promotion, _k.single_use == true())
_TAKEN_UNUSED, _USED_UNTAKEN = _taken.except_(_used), _used.except_(_taken)
_CHANGES = select(events.c.at, events.c.data).where(
    events.c.subject == bindparam("promotion"), events.c.type == "promotion.updated"
)


def _over_limit(by: ColumnElement[Any], *conditions: ColumnElement[bool]) -> Executable:
    """Groups with more uses than `most`, leaving out orders flagged for review."""
    return (
        select(func.count().label("times"), func.max(_c.created_at).label("latest"), func.max(_u.checkout_id))
        .select_from(uses)
        .outerjoin(checkouts, _c.id == _u.checkout_id)
        .outerjoin(orders, _o.checkout_id == _u.checkout_id)
        .where(_of_promotion, _o.id.is_(None) | (_o.review_reasons == ()), *conditions)
        .group_by(by)
        .having(func.count() > bindparam("most"))
    )


_OVER_IN_ALL = _over_limit(_u.promotion_id)
# Erasure gives all of one person's addresses the same stand-in.
_OVER_BY_EMAIL = _over_limit(_u.email, _u.email.not_like("%.invalid"))
# Signing in can give an account one open checkout too many, which is flagged if it is paid.
_OVER_BY_ACCOUNT = _over_limit(_u.customer_id, _u.customer_id.is_not(None), _o.id.is_not(None))
_OVER_BY_CODE = _over_limit(_u.code, exists().where(_k.code == _u.code, _k.single_use == true()))


class Uses:
    """The uses recorded for some checkouts, beside the promotions their quotes applied."""

    def __init__(self, tx: Tx, quotes: Mapping[str, Quote]) -> None:
        self._quotes = quotes
        self._recorded = grouped(tx.all(_OF_CHECKOUTS, ids=list(quotes)), "checkout_id")
        rules = {adjustment.rule for quote in quotes.values() for adjustment in quote.adjustments}
        self._existing = set(tx.scalars(_EXISTING, ids=rules))  # deleting a promotion drops its uses

    def breaches(self, checkout_id: str, *, holding: bool) -> Iterator[Breach]:
        recorded = {(use.promotion_id, use.code) for use in self._recorded[checkout_id]}
        applied = {(a.rule, a.code) for a in self._quotes[checkout_id].adjustments if holding}
        for promotion_id, _ in applied - recorded:
            if promotion_id in self._existing:
                yield "nothing_sold_twice", f"Its use of the promotion {promotion_id} is not recorded."
        for promotion_id, _ in recorded - applied:
            yield "nothing_sold_twice", f"It keeps a use of the promotion {promotion_id} that it has no claim to."


def examine(tx: Tx, ids: Sequence[str]) -> Iterator[tuple[str, Promise, str]]:
    for row in tx.all(_PROMOTIONS, ids=ids):
        for message in (*_counters(tx, row), *_limits(tx, row)):
            yield row.id, "nothing_sold_twice", message


def _counters(tx: Tx, row: Row) -> Iterator[str]:
    if row.slots_taken != (counted := tx.scalar(_COUNTED, promotion=row.id)):
        yield f"Its counter says {row.slots_taken} uses, but {counted} are recorded."
    for checkout_id in tx.scalars(_BY_NOBODY, promotion=row.id):
        yield f"It is used by {checkout_id}, which is no checkout or order."
    for code in tx.scalars(_TAKEN_UNUSED, promotion=row.id):
        yield f"The code {code} is marked as taken, but nothing uses it."
    for code in tx.scalars(_USED_UNTAKEN, promotion=row.id):
        yield f"The code {code} has been used, but is still free to take."


def _limits(tx: Tx, row: Row) -> Iterator[str]:
    per_customer = ("max_uses_per_customer", "first_order_only")
    for statement, most, fields, whose in (
        (_OVER_IN_ALL, row.spec.max_uses, ("max_uses",), "in all"),
        (_OVER_BY_EMAIL, row.spec.customer_limit, per_customer, "by one email address"),
        (_OVER_BY_ACCOUNT, row.spec.customer_limit, per_customer, "by one account"),
        (_OVER_BY_CODE, 1 if row.spec.requires_code else None, (), "with one single-use code"),
    ):
        over = tx.all(statement, promotion=row.id, most=most) if most else ()
        changed = _last_changed(tx, row.id, fields) if over else None
        for times, latest, checkout_id in over:
            # Staff may lower a limit below the uses so far.
            if changed is None or (latest and latest > changed + _CLOCKS_DIFFER):
                yield f"It is used {times} times {whose}, and the limit is {most}. One use is {checkout_id}."


def _last_changed(tx: Tx, promotion_id: str, fields: Sequence[str]) -> datetime | None:
    changes = tx.all(_CHANGES, promotion=promotion_id)
    return max((change.at for change in changes if set(fields) & set(change.data["fields"])), default=None)


PASS = Pass("promotions", "promotion", [keys_of(_p.id)], examine)
