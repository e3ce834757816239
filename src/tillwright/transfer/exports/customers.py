"""Customers with their default address, in the plain layout that imports back."""

from collections.abc import Iterator

from sqlalchemy import select

from tillwright.customers.records import customers
from tillwright.runtime.context import Context
from tillwright.transfer.exports.batches import ByKey, Cells, Span
from tillwright.values.addresses import Address

ADDRESS_COLUMNS = {
    "Address name": "name",
    "Company": "company",
    "Line1": "line1",
    "Line2": "line2",
    "City": "city",
    "Region": "region",
    "Postal code": "postal_code",
    "Country": "country",
    "Address phone": "phone",
}
_COLUMNS = ("email", "name", "phone", "group", "tax_exempt", "email_verified", "note", "created_at")
_CUSTOMERS = ByKey(select(customers.c.addresses, *(customers.c[name] for name in _COLUMNS)), customers.c.email)


def address_cells(address: Address | None, **instead: str | None) -> Cells:
    return [instead.get(field) or getattr(address, field, None) for field in ADDRESS_COLUMNS.values()]


def rows(ctx: Context, span: Span) -> Iterator[Cells]:
    yield [*(name.replace("_", " ").capitalize() for name in _COLUMNS), *ADDRESS_COLUMNS]
    for addresses, *cells, created_at in _CUSTOMERS.walk(ctx, lambda _, found: found):
        if span.start <= created_at < span.end:
            yield [*cells, created_at.replace(microsecond=0), *address_cells(next(iter(addresses), None))]
