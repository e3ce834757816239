"""Places that hold stock."""

from typing import Annotated

from msgspec.structs import replace
from sqlalchemy import Table, select

from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules, edit_rules
from tillwright.runtime.db.schema import Json, Key, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of_all
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.addresses import Address, check_address
from tillwright.values.fields import Code, Name, Record

MAIN = "main"


class Location(Record, frozen=True):
    code: Code
    name: Name
    pickup: bool = False
    address: Address | None = None  # the shop's own, if left out
    active: bool = True


locations = Table("locations", metadata, column("code", Key, primary_key=True), column("spec", Json(Location)))
_ALL = select(locations.c.spec)


@cached_rules
def by_code(tx: Tx) -> dict[str, Location]:
    """In the order they are drawn on: `main`, then by code."""
    found = sorted(tx.scalars(_ALL), key=lambda location: (location.code != MAIN, location.code))
    return {location.code: location for location in found}


def active_codes(tx: Tx) -> list[str]:
    return [code for code, location in by_code(tx).items() if location.active]


def require(tx: Tx, code: str, field: str = "location") -> Location:
    if code not in by_code(tx):
        raise InvalidInput(f"There is no location {code!r}.", code="unknown_location", field=field)
    return by_code(tx)[code]


def add(tx: Tx, location: Location) -> Location:
    edit_rules(tx)
    if location.code in by_code(tx):
        raise Conflict(f"There is already a location {location.code!r}.", code="already_exists")
    location = _tidy(location)
    tx.insert(locations, code=location.code, spec=location)
    events.record(tx, "location.created", location.code)
    return location


def create(ctx: Context, location: Location) -> Location:
    """Adds a place that holds stock."""
    with ctx.write() as tx:
        return add(tx, location)


def update(ctx: Context, code: str, changes: Annotated[Changes, PatchOf(Location, ("code",))]) -> Location:
    """Changes a location. An inactive one keeps its stock but sells none of it."""
    with ctx.write() as tx:
        edit_rules(tx)
        if code not in by_code(tx):
            raise NotFound("There is no such location.")
        location = _tidy(replace(by_code(tx)[code], **changes))
        tx.update(locations, code, spec=location)
        events.record(tx, "location.updated", code, fields=sorted(changes))
    return location


def list_locations(ctx: Context, *, limit: Limit = 250, cursor: Cursor = None) -> Page[Location]:
    """The shop's locations."""
    with ctx.read() as tx:
        return page_of_all(by_code(tx), limit, cursor)


def _tidy(location: Location) -> Location:
    return replace(location, address=location.address and check_address(location.address))
