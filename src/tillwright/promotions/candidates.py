"""Which promotions a cart may be priced with, and why its other codes are left out."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select, true

from tillwright.promotions import slots
from tillwright.promotions.tables import codes, promotions, uses
from tillwright.promotions.types import Promotion
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.rules import cached_rules
from tillwright.runtime.db.schema import among

_TAKEN = ("used_up", "customer_limit")
_p, _c, _u = promotions.c, codes.c, uses.c
_AUTOMATIC = select(_p.spec).where(_p.automatic == true())
_BY_CODE = (
    select(_c.code, _c.single_use, _c.taken, _p.slots_taken, _p.spec).join(promotions).where(among(_c.code, "codes"))
)
_SLOTS_TAKEN = select(_p.id, _p.slots_taken).where(among(_p.id, "ids"))
_OWN = select(_u.promotion_id, _u.code, _u.counted).where(among(_u.checkout_id, "checkouts"))


class Candidates(Struct, frozen=True):
    promotions: dict[str, Promotion]
    codes: dict[str, str]  # promotion id: the code that brought it
    single_use: set[str]
    refused: dict[str, str]  # code, or id of an automatic promotion: why
    blocked: set[str]  # promotions left out because their slots are taken
    in_checkout: set[str]  # refused codes that only the shopper's own unpaid checkout has taken


@cached_rules
def _automatic(tx: Tx) -> list[Promotion]:
    return tx.scalars(_AUTOMATIC)


@cached_rules
def _uncounted_codes(tx: Tx) -> dict[str, Row]:
    """Filled as they are met. Only a change to the rules alters a code whose uses are not counted."""
    return {}


def _by_code(tx: Tx, typed: Sequence[str]) -> list[Row]:
    known = _uncounted_codes(tx)
    rows = [known[code] for code in typed if code in known]
    if unknown := [code for code in typed if code not in known]:
        rows += tx.all(_BY_CODE, codes=unknown)
        known.update({row.code: row for row in rows if not (row.single_use or row.spec.max_uses)})
    return rows


def for_cart(
    tx: Tx,
    typed: Sequence[str],
    shopper: slots.Shopper,
    own_checkouts: Sequence[str],
    orders: slots.Orders,
) -> Candidates:
    """Slots held by the cart's own checkouts count as free."""
    found = Candidates({}, {}, set(), dict.fromkeys(typed, "unknown"), set(), set())
    automatic = [p for p in _automatic(tx) if not p.ends_at or tx.now < p.ends_at]
    if not automatic and not typed:
        return found
    own = tx.all(_OWN, checkouts=own_checkouts) if own_checkouts else ()
    own_slots, own_codes = Counter(use.promotion_id for use in own if use.counted), {use.code for use in own}
    limited = [promotion.id for promotion in automatic if promotion.max_uses]
    taken = dict(tx.all(_SLOTS_TAKEN, ids=limited)) if limited else {}
    rows = _by_code(tx, typed)
    per_customer = [p for p in (*automatic, *(row.spec for row in rows)) if p.customer_limit]
    theirs = slots.uses_by(tx, [promotion.id for promotion in per_customer], shopper, own_checkouts)
    used = Counter(use.promotion_id for use in theirs)
    returning = any(p.first_order_only for p in per_customer) and orders.has_ordered(*shopper.known_as(tx))

    def obstacle(promotion: Promotion, slots_taken: int) -> str | None:
        if not promotion.active:
            return "expired"
        if promotion.id in found.promotions:
            return "duplicate"
        if promotion.max_uses and slots_taken - own_slots[promotion.id] >= promotion.max_uses:
            return "used_up"
        if promotion.first_order_only and returning:
            return "first_order_only"
        limit = promotion.customer_limit
        return "customer_limit" if limit and used[promotion.id] >= limit else None

    def consider(key: str, promotion: Promotion, reason: str | None) -> bool:
        if reason is None:
            found.promotions[promotion.id] = promotion
            found.refused.pop(key, None)
        else:
            found.refused[key] = reason
            if reason in _TAKEN:
                found.blocked.add(promotion.id)
        return reason is None

    for promotion in automatic:
        consider(promotion.id, promotion, obstacle(promotion, taken.get(promotion.id, 0)))
    for row in sorted(rows, key=lambda row: typed.index(row.code)):
        spent = row.taken and row.code not in own_codes
        if consider(row.code, row.spec, "used_up" if spent else obstacle(row.spec, row.slots_taken)):
            found.codes[row.spec.id] = row.code
            if row.single_use:
                found.single_use.add(row.code)
    blocked = {row.code: row.spec.id for row in rows if found.refused.get(row.code) in _TAKEN}
    if theirs := slots.uses_by(tx, set(blocked.values()), shopper, own_checkouts):
        paid = orders.became_orders([use.checkout_id for use in theirs])
        _blame_own_checkouts(found, blocked, [use for use in theirs if use.checkout_id not in paid])
    return found


def _blame_own_checkouts(found: Candidates, blocked: dict[str, str], unpaid: Sequence[Row]) -> None:
    """A code that the shopper's own unfinished checkout holds, on another device perhaps, is not yet used."""
    for code, promotion_id in blocked.items():
        held = [use.code for use in unpaid if use.promotion_id == promotion_id]
        if code in held or (held and found.refused[code] == "customer_limit"):
            found.in_checkout.add(code)
