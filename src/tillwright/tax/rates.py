"""The shop's tax rates, as staff keep them."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Annotated

from msgspec.structs import asdict, replace
from sqlalchemy import Table, bindparam, select

from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.pricing import Area
from tillwright.pricing.unusable import refuse_new
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.rules import edit_rules
from tillwright.runtime.db.schema import Json, Key, column, metadata, replacing
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.tax.classes import class_for_rate
from tillwright.values.addresses.areas import in_area, tidy_area
from tillwright.values.fields import Limits, Name, Percent
from tillwright.values.ids import new_id


class NewTaxRate(Area, frozen=True, kw_only=True):
    name: Name
    percent: Percent
    tax_class: Name = "standard"
    compound: bool = False
    on_shipping: bool = True
    # Of rates that share a priority only the narrowest applies. Rates without one always add up.
    priority: Annotated[int, Limits(ge=0, le=1_000_000)] | None = None


class TaxRate(NewTaxRate, frozen=True, kw_only=True):
    id: str


tax_rates = Table(
    "tax_rates",
    metadata,
    column("id", Key, primary_key=True),
    column("spec", Json(TaxRate)),
    # Finds the rates that may have the same area, in a table with one for every ZIP code.
    column("first_place", Key, server_default="", index=True),
)
_SAVE = replacing(tax_rates)
_ALL = select(tax_rates).order_by(tax_rates.c.id)
_NEARBY = _ALL.where(tax_rates.c.first_place == bindparam("place"), tax_rates.c.id != bindparam("rate"))
_PAGE = _ALL.where(tax_rates.c.id > bindparam("after")).limit(bindparam("size"))


def all_rates(tx: Tx) -> list[TaxRate]:
    return _specs(tx.all(_ALL))


def tidy(rate: TaxRate) -> TaxRate:
    if Decimal(rate.percent) > 100:
        raise InvalidInput("A tax rate is at most 100 percent.", field="percent")
    return replace(rate, **asdict(tidy_area(rate)), percent=f"{Decimal(rate.percent).normalize():f}")


def row_of(rate: TaxRate) -> dict[str, object]:
    return {"id": rate.id, "spec": rate, "first_place": _first_place(rate)}


def scope(rate: TaxRate) -> tuple[object, ...]:
    """Equal for rates that have the same area and class."""
    return rate.country, rate.region, frozenset(rate.postcodes), frozenset(rate.cities), rate.tax_class


def repeated(rate: TaxRate, same_scope: Iterable[TaxRate]) -> dict[str, str]:
    """The id of each rate that this one cannot stand beside, with the reason."""
    reasons = {}
    for other in same_scope:
        same = f"The rate {other.name!r} has the same area, class"
        if rate.priority is not None and other.priority is not None:  # different ones are meant to add up
            if rate.priority == other.priority:
                reasons[other.id] = f"{same} and priority, so one of the two would never apply."
        elif (rate.name.casefold().split(), rate.percent) == (other.name.casefold().split(), other.percent):
            reasons[other.id] = f"{same}, name and percent, so the tax would be charged twice."
    return reasons


def create(ctx: Context, rate: NewTaxRate) -> TaxRate:
    """Adds a tax rate."""
    with ctx.write() as tx:
        edit_rules(tx)
        saved = _save(tx, TaxRate(id=new_id("tax"), **asdict(rate)), None)
        events.record(tx, "tax_rate.created", saved.id, name=saved.name, percent=saved.percent)
    return saved


def get(ctx: Context, rate_id: str) -> TaxRate:
    """One tax rate."""
    with ctx.read() as tx:
        return _require(tx, rate_id)


def list_rates(ctx: Context, *, limit: Limit = 250, cursor: Cursor = None) -> Page[TaxRate]:
    """Tax rates, oldest first."""
    with ctx.read() as tx:
        return page_of(tx.all(_PAGE, after=cursor or "", size=limit + 1), limit, "id", _specs)


def update(ctx: Context, rate_id: str, changes: Annotated[Changes, PatchOf(NewTaxRate)]) -> TaxRate:
    """Changes a tax rate. Orders keep the rate they were charged."""
    with ctx.write() as tx:
        edit_rules(tx)
        before = _require(tx, rate_id)
        saved = _save(tx, replace(before, **changes), before)
        events.record(tx, "tax_rate.updated", rate_id, name=saved.name, percent=saved.percent)
    return saved


def delete(ctx: Context, rate_id: str) -> None:
    """Removes a tax rate."""
    with ctx.write() as tx:
        edit_rules(tx)
        events.record(tx, "tax_rate.deleted", rate_id, name=_require(tx, rate_id).name)
        tx.delete(tax_rates, rate_id)


def _save(tx: Tx, rate: TaxRate, before: TaxRate | None) -> TaxRate:
    classes = names.Names(tx, names.TAX_CLASS)
    rate = replace(tidy(rate), tax_class=class_for_rate(classes, rate.tax_class))
    classes.save(tx)
    refuse_new(in_area(rate), in_area(before) if before else ())
    known = _repeats(tx, before) if before else {}
    for other, reason in _repeats(tx, rate).items():
        if other not in known:
            raise Conflict(reason, code="already_exists", rate_id=other)
    tx.many(_SAVE, [row_of(rate)])
    return rate


def _repeats(tx: Tx, rate: TaxRate) -> dict[str, str]:
    nearby = _specs(tx.all(_NEARBY, place=_first_place(rate), rate=rate.id))
    return repeated(rate, (other for other in nearby if scope(other) == scope(rate)))


def _first_place(area: Area) -> str:
    return min(area.postcodes or area.cities or ("",))


def _specs(rows: Sequence[Row]) -> list[TaxRate]:
    return [row.spec for row in rows]


def _require(tx: Tx, rate_id: str) -> TaxRate:
    row = tx.get(tax_rates, rate_id)
    if row is None:
        raise NotFound("There is no such tax rate.")
    return _specs([row])[0]
