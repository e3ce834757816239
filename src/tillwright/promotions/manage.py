"""Staff's view of promotions and codes."""

import secrets
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Annotated, Protocol

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, func, select

from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.pricing.unusable import in_offer, refuse_new
from tillwright.profile import names
from tillwright.promotions.tables import codes, promotions, uses
from tillwright.promotions.types import NewPromotion, Promotion, PromotionCode, normal_code
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.rules import await_checkouts, edit_rules
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, check_currencies, checked
from tillwright.values.fields import Limits
from tillwright.values.ids import new_id

_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # no 0, 1, I or O to misread
_TO_ALPHABET = bytes(ord(_ALPHABET[byte % 32]) for byte in range(256))
_p, _c = promotions.c, codes.c
_PAGE = select(promotions).where(_p.id < bindparam("before")).order_by(_p.id.desc()).limit(bindparam("size"))
_CODES = (
    select(_c.code, _c.single_use, _c.taken)
    .where(_c.promotion_id == bindparam("promotion"), _c.code > bindparam("after"))
    .order_by(_c.code)
    .limit(bindparam("size"))
)
_of_promotion = uses.c.promotion_id == bindparam("promotion")
_COUNT_FROM_NOW = uses.update().where(_of_promotion).values(counted=True)
_TIMES_USED = select(func.count()).select_from(uses).where(_of_promotion)
_DROP_USES = uses.delete().where(_of_promotion)


class Catalog(Protocol):
    """Gives SKUs and collections as the shop spells them, and refuses those that it does not have."""

    def skus(self, tx: Tx, typed: Collection[str], field: str) -> set[str]: ...
    def collections(self, tx: Tx, typed: Collection[str], field: str) -> set[str]: ...


def create(ctx: Context, promotion: NewPromotion, catalog: Catalog) -> Promotion:
    with ctx.write() as tx:
        edit_rules(tx)
        saved = _spelled(tx, catalog, _tidy(Promotion(id=new_id("promo"), **asdict(promotion))), None)
        refuse_new(in_offer(saved))
        tx.insert(promotions, id=saved.id, automatic=_is_automatic(saved), slots_taken=0, spec=saved)
        _add_code(tx, saved)
        events.record(tx, "promotion.created", saved.id, name=saved.name)
    return saved


def get(ctx: Context, promotion_id: str) -> Promotion:
    """One promotion."""
    with ctx.read() as tx:
        return _require(tx, promotion_id)


def times_used(ctx: Context, promotion_id: str) -> int:
    """Uses by orders and by open checkouts."""
    with ctx.read() as tx:
        return int(tx.scalar(_TIMES_USED, promotion=_require(tx, promotion_id).id))


def list_promotions(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Promotion]:
    """Promotions, newest first."""
    with ctx.read() as tx:
        rows = tx.all(_PAGE, before=cursor or "~", size=limit + 1)
    return page_of(rows, limit, "id", lambda shown: [row.spec for row in shown])


def update(ctx: Context, promotion_id: str, changes: Changes, catalog: Catalog) -> Promotion:
    with ctx.write() as tx:
        edit_rules(tx)
        before = _require(tx, promotion_id)
        saved = _spelled(tx, catalog, _tidy(replace(before, **changes)), before)
        refuse_new(in_offer(saved), in_offer(before))
        newly_limited = saved.max_uses and not before.max_uses
        if newly_limited:
            await_checkouts(tx)
        tx.update(promotions, promotion_id, automatic=_is_automatic(saved), spec=saved)
        if newly_limited:
            tx.update(promotions, promotion_id, slots_taken=tx.run(_COUNT_FROM_NOW, promotion=promotion_id))
        if saved.code != before.code:
            tx.delete(codes, before.code)
            _add_code(tx, saved)
        events.record(tx, "promotion.updated", promotion_id, name=saved.name, fields=sorted(changes))
    return saved


def delete(ctx: Context, promotion_id: str) -> None:
    """Removes a promotion and its codes. Orders and open checkouts keep their discount."""
    with ctx.write() as tx:
        edit_rules(tx)
        events.record(tx, "promotion.deleted", promotion_id, name=_require(tx, promotion_id, lock=True).name)
        tx.run(_DROP_USES, promotion=promotion_id)
        tx.delete(promotions, promotion_id)


def generate_codes(
    ctx: Context,
    promotion_id: str,
    *,
    count: Annotated[int, Limits(ge=1, le=100_000)],
    prefix: Annotated[str, Limits(pattern=r"^[A-Za-z0-9-]{0,20}$(?!\n)")] = "",
) -> list[str]:
    """Makes single-use codes, each with 60 random bits."""
    made = sorted({prefix.upper() + secrets.token_bytes(12).translate(_TO_ALPHABET).decode() for _ in range(count)})
    with ctx.write() as tx:
        if not _require(tx, promotion_id, lock=True).requires_code:
            raise Conflict("This promotion is automatic. Set `requires_code` first.", code="automatic_promotion")
        shared = {"promotion_id": promotion_id, "single_use": True, "taken": False}
        tx.insert_many(codes, [shared | {"code": code} for code in made])
        events.record(tx, "promotion.codes_generated", promotion_id, count=len(made))
    return made


def list_codes(ctx: Context, promotion_id: str, *, limit: Limit = 250, cursor: Cursor = None) -> Page[PromotionCode]:
    """A promotion's codes."""

    def build(rows: Sequence[Row]) -> list[PromotionCode]:
        return [PromotionCode(*row) for row in rows]

    with ctx.read() as tx:
        rows = tx.all(_CODES, promotion=_require(tx, promotion_id).id, after=cursor or "", size=limit + 1)
    return page_of(rows, limit, "code", build)


def _is_automatic(promotion: Promotion) -> bool:
    return promotion.active and not promotion.requires_code


def _add_code(tx: Tx, promotion: Promotion) -> None:
    if promotion.code is None:
        return
    if tx.get(codes, promotion.code):
        raise Conflict(f"The code {promotion.code} is already in use.", code="already_exists")
    tx.insert(codes, code=promotion.code, promotion_id=promotion.id, single_use=False, taken=False)


def _require(tx: Tx, promotion_id: str, *, lock: bool = False) -> Promotion:
    row = tx.get(promotions, promotion_id, lock=lock)
    if row is None:
        raise NotFound("There is no such promotion.")
    promotion: Promotion = row.spec
    return promotion


def _tidy(promotion: Promotion) -> Promotion:
    check_currencies(promotion.amounts, "amounts")
    check_currencies(promotion.minimum, "minimum")
    if promotion.buy or promotion.get or promotion.get_skus or promotion.get_collections:
        if not (promotion.buy and promotion.get) or promotion.amounts:
            raise InvalidInput("Buy X get Y needs `buy` and `get`, and takes no `amounts`.", field="buy")
        if promotion.applies_to == "shipping":
            raise InvalidInput("Buy X get Y applies to goods, not shipping.", field="applies_to")
        promotion = replace(promotion, applies_to="line")
    elif (promotion.percent is None) == (not promotion.amounts):
        raise InvalidInput("Give either `percent` or `amounts`.", field="percent")
    if promotion.percent is not None and not 0 < Decimal(promotion.percent) <= 100:
        raise InvalidInput("A discount is more than 0 and at most 100 percent.", field="percent")
    if promotion.starts_at and promotion.ends_at and promotion.ends_at <= promotion.starts_at:
        raise InvalidInput("The promotion ends before it starts.", field="ends_at")
    code = promotion.code and normal_code(promotion.code)
    if code == "":
        raise InvalidInput("A code cannot be blank.", field="code")
    tidied = replace(promotion, code=code, requires_code=promotion.requires_code or code is not None)
    return checked(tidied, Promotion)  # a code can be longer in capitals


def _spelled(tx: Tx, catalog: Catalog, promotion: Promotion, before: Promotion | None) -> Promotion:
    """What it named before is kept as it is, even if that has since been deleted."""
    finders = {
        "skus": catalog.skus,
        "get_skus": catalog.skus,
        "collections": catalog.collections,
        "get_collections": catalog.collections,
        "customer_groups": _groups,
    }
    for field, find in finders.items():
        given: frozenset[str] = getattr(promotion, field)
        if added := given.difference(getattr(before, field, ())):
            promotion = replace(promotion, **{field: (given - added) | find(tx, added, field)})
    return promotion


def _groups(tx: Tx, typed: Collection[str], field: str) -> set[str]:
    return {names.choose(tx, names.CUSTOMER_GROUP, group, field) for group in sorted(typed)}
