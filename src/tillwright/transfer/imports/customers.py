"""Imports customers. Nobody is emailed; each sets a password by asking for a reset."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, select

from tillwright.accounts import ownership
from tillwright.customers import records
from tillwright.customers.records import Customer, NewCustomer, customers
from tillwright.errors import InvalidInput
from tillwright.profile.names import CUSTOMER_GROUP, Names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among, upsert
from tillwright.runtime.plain_words import in_plain_words
from tillwright.runtime.validation import checked
from tillwright.transfer.imports.files import Source
from tillwright.transfer.imports.pacing import Pacer, batches
from tillwright.transfer.imports.places import country_named
from tillwright.transfer.imports.report import ImportSummary, Progress, Report
from tillwright.transfer.imports.sheet import CellError, Layout, Row, open_sheet
from tillwright.values.addresses import Address, check_address, check_email
from tillwright.values.ids import new_id

_ALIASES = {
    "email": "e mail, email address, e mail address",
    "name": "full name, customer name",
    "phone": "telephone, phone number",
    "group": "customer group",
    "note": "notes",
    "company": "default address company",
    "line1": "address1, address, address line1, street, default address address1",
    "line2": "address2, address line2, default address address2",
    "city": "town, default address city",
    "province code": "default address province code",
    "region": "province, state, county",
    "postal code": "zip, zip code, postcode, default address zip",
    "country code": "default address country code",
    "address phone": "default address phone",
}
_LAYOUTS = (
    Layout("Shopify", ("email, first name, accepts email marketing", "email, first name, accepts marketing"), _ALIASES),
    Layout("Plain", ("email",), _ALIASES),
)
_REMEDY = "Use Shopify's customer export, or a sheet with the header email, and optionally name, phone and group."
_RECLAIMED = (
    "Someone registered this email and never verified it. They are signed out, and what they entered is removed. "
    "Its owner sets a password by asking for a reset."
)
_BY_EMAILS = select(customers).where(among(customers.c.email, "emails")).order_by(customers.c.id)
_LOCKED = _BY_EMAILS.with_for_update(key_share=True)
_ADD = upsert(customers).on_conflict_do_nothing()
_CHANGE = customers.update().where(customers.c.id == bindparam("customer"))


class _Given(Struct):
    email: str
    fields: dict[str, Any]
    address: Address | None


def import_customers(
    ctx: Context, source: Source, dry_run: bool = False, progress: Progress | None = None
) -> ImportSummary:
    """Creates and updates customers, who are known by their email. Deletes nothing."""
    report = Report(progress)
    sheet = open_sheet(source, _LAYOUTS, report, _REMEDY)
    sheet.present(*_ALIASES, "first name", "last name", "tax exempt", "country", "address name")
    people, first_rows = list[_Given](), dict[str, int]()
    with ctx.read() as tx:
        groups = Names(tx, CUSTOMER_GROUP)

    def take(row: Row) -> None:
        if not (email := row.parsed("email", lambda _: check_email(row.text("email")).lower())):
            row.mention("email", "A customer needs an email address, so the row was left out.")
        elif (first := first_rows.setdefault(email, row.number)) != row.number:
            row.mention("email", f"Row {first} has the same email address, so this one was left out.")
        else:
            people.append(_person(row, email, groups))

    sheet.read(take)
    changed: list[_Given] = []
    for batch in batches(people, report, "Checking"):
        with ctx.read() as tx:
            stored = {row.email: records.from_row(row) for row in tx.all(_BY_EMAILS, emails=[p.email for p in batch])}
        for person in batch:
            old = stored.get(person.email)
            same = old is not None and _merged(person, old) == old
            report.outcomes["unchanged" if same else "updated" if old else "created"] += 1
            changed += () if same else (person,)
            if old and old.unproven and not same:
                sheet.mention(first_rows[person.email], "email", _RECLAIMED)
    pacer = Pacer(ctx)
    for batch in batches([] if dry_run else changed, report, "Writing"):
        with pacer.write() as tx:
            _save(tx, batch)
            groups.save(tx)
            if batch[-1] is changed[-1]:
                report.record(tx, "customers")
    return report.summary(dry_run)


def _person(row: Row, email: str, groups: Names) -> _Given:
    has = row.sheet.has
    name = row.line("name") or f"{row.line('first name')} {row.line('last name')}".strip()
    fields: dict[str, Any] = {"name": name} if name else {}
    if has("phone"):
        fields["phone"] = row.code("phone")
    if has("group"):
        fields["group"] = row.line("group") or None
    if has("note"):
        fields["note"] = row.text("note")
    if row["tax exempt"]:
        fields["tax_exempt"] = row.flag("tax exempt")
    try:
        checked(fields | {"email": email}, NewCustomer)
        if fields.get("group"):
            fields["group"] = groups.define(fields["group"], "group")
    except InvalidInput as error:
        raise CellError(error.field, in_plain_words(error)) from None
    return _Given(email, fields, _address(row, name) if row["line1"] or row["city"] or row["postal code"] else None)


def _address(row: Row, name: str) -> Address | None:
    address = Address(
        name=row.line("address name") or name or row.line("company"),
        line1=row.line("line1"),
        line2=row.line("line2") or None,
        city=row.line("city"),
        region=row.code("province code") or row.line("region") or None,
        postal_code=row.code("postal code"),
        country=row["country code"] or country_named(row["country"]),
        phone=row.code("address phone") or None,
        company=row.line("company") or None,
    )
    try:
        return check_address(checked(address, Address))
    except InvalidInput as error:
        column = (error.field or "").removeprefix("address.").replace("_", " ")
        row.mention(column, f"{in_plain_words(error)} The customer arrives without this address.")
        return None


def _merged(person: _Given, old: Customer) -> Customer:
    """A new address joins the address book as its default."""
    book = old.addresses
    if person.address and _spelling(person.address) not in map(_spelling, book):
        book = (person.address, *book)[:50]
    return replace(old, **person.fields, addresses=book)


def _spelling(address: Address) -> list[str]:
    return [part or "" for part in asdict(address).values()]


def _save(tx: Tx, batch: Sequence[_Given]) -> None:
    blank = [Customer(id=new_id("cus"), email=person.email, created_at=tx.now) for person in batch]
    stored = {row.email: records.from_row(row) for row in tx.all(_LOCKED, emails=[p.email for p in batch])}
    for person in batch:
        if old := stored.get(person.email):
            stored[person.email] = ownership.reclaim(tx, old)
    new, updated = [], []
    for person, customer in zip(batch, blank, strict=True):
        values = asdict(_merged(person, stored.get(person.email, customer)))
        if person.email in stored:
            updated.append(
                {field: values[field] for field in NewCustomer.__struct_fields__} | {"customer": values["id"]}
            )
        else:
            new.append(values | {"password_hash": None})
    tx.many(_ADD, new)
    tx.many(_CHANGE, updated)
