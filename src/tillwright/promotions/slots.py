"""Claiming and returning uses of a promotion."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from msgspec import Struct
from sqlalchemy import bindparam, false, select, true, union

from tillwright.customers.records import customers
from tillwright.errors import CouponUnavailable
from tillwright.promotions.tables import codes, promotions, uses
from tillwright.promotions.types import Promotion
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among

_p, _c, _u = promotions.c, codes.c, uses.c
_checkouts = select(_u.promotion_id, _u.checkout_id, _u.code).where(among(_u.promotion_id, "promotions"))
_USED_BY = union(_checkouts.where(among(_u.email, "emails")), _checkouts.where(among(_u.customer_id, "customers")))
_ACCOUNTS = union(
    select(customers.c.id, customers.c.email).where(customers.c.email == bindparam("email")),
    select(customers.c.id, customers.c.email).where(customers.c.id == bindparam("customer")),
)
_COUNT = (
    promotions.update()
    .where(_p.id == bindparam("promotion"))
    .values(slots_taken=_p.slots_taken + bindparam("change"))
    .returning(_p.slots_taken, _p.spec)
)
_single_use = codes.update().where(_c.code == bindparam("typed"), _c.single_use == true())
_TAKE_CODE = _single_use.where(_c.taken == false()).values(taken=True)
_FREE_CODE = _single_use.values(taken=False)
_CODE_STILL_USED = select(_u.checkout_id).where(_u.promotion_id == bindparam("promotion"), _u.code == bindparam("code"))
_of_checkout = _u.checkout_id == bindparam("checkout")
_HELD = select(_u.promotion_id).where(_of_checkout).order_by(_u.promotion_id)
_RETURN = uses.delete().where(_of_checkout).returning(_u.promotion_id, _u.code, _u.counted)
_REASSIGN = uses.update().where(_of_checkout)


class Shopper(Struct, frozen=True):
    email: str | None  # in lower case
    customer_id: str | None

    def known_as(self, tx: Tx) -> tuple[set[str], set[str]]:
        """Their emails and customer ids: an account and its email are one person, whichever of them was given."""
        accounts = tx.all(_ACCOUNTS, email=self.email, customer=self.customer_id) if self.email else ()
        return {*filter(None, [self.email]), *(row.email for row in accounts)}, {row.id for row in accounts}


class Orders(Protocol):
    def has_ordered(self, emails: Collection[str], customer_ids: Collection[str]) -> bool: ...

    def became_orders(self, checkout_ids: Collection[str]) -> set[str]: ...


class Slot(Struct, frozen=True):
    promotion: Promotion
    code: str | None
    single_use: bool


def uses_by(tx: Tx, promotion_ids: Collection[str], shopper: Shopper, except_checkouts: Sequence[str]) -> list[Row]:
    """This shopper's uses of these promotions: `promotion_id`, `checkout_id` and `code`."""
    if not (promotion_ids and shopper.email):
        return []
    emails, customer_ids = shopper.known_as(tx)
    found = tx.all(_USED_BY, promotions=promotion_ids, emails=emails, customers=customer_ids)
    return [use for use in found if use.checkout_id not in except_checkouts]


def claim(tx: Tx, checkout_id: str, shopper: Shopper, slots: Sequence[Slot]) -> None:
    """Takes every slot or refuses."""
    for slot, reason in _take(tx, checkout_id, shopper, slots):
        raise CouponUnavailable(f"{slot.promotion.name} is no longer available.", coupon=slot.code, reason=reason)


def claim_regardless(tx: Tx, checkout_id: str, shopper: Shopper, applied: dict[str, str | None]) -> list[str]:
    """For a payment already made, given its codes by promotion id. Returns the names of those over their limit."""
    slots = []
    for promotion_id, code in sorted(applied.items()):
        if row := tx.get(promotions, promotion_id, lock=True):
            stored = tx.get(codes, code)
            slots.append(Slot(row.spec, code, bool(stored and stored.single_use)))
    return [slot.promotion.name for slot, _ in _take(tx, checkout_id, shopper, slots)]


def recheck(tx: Tx, checkout_id: str, shopper: Shopper, promotion_ids: Iterable[str]) -> list[str]:
    """Names of held promotions this shopper has used up, which signing in since the hold can reveal."""
    over = []
    for promotion_id in sorted(promotion_ids):
        row = tx.get(promotions, promotion_id)
        if row and row.spec.customer_limit:
            tx.get(promotions, promotion_id, lock=True)
            if _used_up_by(tx, row.spec, shopper, checkout_id):
                over.append(row.spec.name)
    return over


def no_longer_first(tx: Tx, shopper: Shopper, promotion_ids: Iterable[str], orders: Orders) -> list[str]:
    """Names of those that are for first orders, if the shopper has placed another since the checkout began."""
    rows = (tx.get(promotions, promotion_id) for promotion_id in sorted(promotion_ids))
    names = [row.spec.name for row in rows if row and row.spec.first_order_only]
    return names if names and orders.has_ordered(*shopper.known_as(tx)) else []


def _take(tx: Tx, checkout_id: str, shopper: Shopper, slots: Sequence[Slot]) -> list[tuple[Slot, str]]:
    whose = {"checkout_id": checkout_id, "email": shopper.email, "customer_id": shopper.customer_id}
    tx.insert_many(
        uses,
        [
            whose | {"promotion_id": s.promotion.id, "code": s.code, "counted": bool(s.promotion.max_uses)}
            for s in slots
        ],
    )
    ordered = sorted(slots, key=lambda slot: slot.promotion.id)
    counted = [(slot, _count(tx, checkout_id, shopper, slot.promotion)) for slot in ordered]
    over = []
    for slot, reason in counted:  # every promotion is locked before any code
        if slot.single_use and not tx.run(_TAKE_CODE, typed=slot.code):
            over.append((slot, "used_up"))
        elif reason:
            over.append((slot, reason))
    return over


def _count(tx: Tx, checkout_id: str, shopper: Shopper, promotion: Promotion) -> str | None:
    """Counts one use, and says which limit it passes."""
    if not (promotion.max_uses or promotion.customer_limit):
        return None
    # The update also locks the row, so that one shopper's checkouts are counted one at a time.
    row = tx.one(_COUNT, promotion=promotion.id, change=int(bool(promotion.max_uses)))
    if row is None:
        return None
    if row.spec.max_uses and row.slots_taken > row.spec.max_uses:
        return "used_up"
    return "customer_limit" if _used_up_by(tx, row.spec, shopper, checkout_id) else None


def _used_up_by(tx: Tx, promotion: Promotion, shopper: Shopper, except_checkout: str) -> bool:
    limit = promotion.customer_limit
    return limit is not None and len(uses_by(tx, [promotion.id], shopper, [except_checkout])) >= limit


def release(tx: Tx, checkout_id: str) -> None:
    for promotion_id in tx.scalars(_HELD, checkout=checkout_id):
        tx.get(promotions, promotion_id, lock=True)
    for use in tx.all(_RETURN, checkout=checkout_id):
        if use.counted:
            tx.one(_COUNT, promotion=use.promotion_id, change=-1)
        stored = tx.get(codes, use.code)
        # A late payment can leave a single-use code on two orders.
        if stored and stored.taken and not tx.one(_CODE_STILL_USED, promotion=use.promotion_id, code=use.code):
            tx.run(_FREE_CODE, typed=use.code)


def reassign(tx: Tx, checkout_id: str, customer_id: str) -> None:
    tx.run(_REASSIGN, checkout=checkout_id, customer_id=customer_id)
