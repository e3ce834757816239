"""Who a customer is."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from msgspec.structs import asdict, replace
from sqlalchemy import Boolean, Table, Text, bindparam, false, select

from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata, prefix_end, upsert
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes
from tillwright.values.addresses import Address, check_address, check_email
from tillwright.values.fields import Instant, Label, Limits, Name, Note, Record
from tillwright.values.ids import new_id

AddressBook = Annotated[tuple[Address, ...], Limits(max_length=50)]  # the first is the default


class NewCustomer(Record, frozen=True, kw_only=True):
    email: Label
    name: Label = ""
    phone: Label = ""
    group: Name | None = None
    tax_exempt: bool = False
    email_verified: bool = False
    addresses: AddressBook = ()
    note: Note = ""  # for staff only


class Customer(NewCustomer, frozen=True, kw_only=True):
    id: str
    created_at: Instant
    unproven: bool = False  # registered by someone who has not shown that the email is theirs

    @property
    def group_in_force(self) -> str | None:
        return None if self.unproven else self.group

    @property
    def is_exempt(self) -> bool:
        return self.tax_exempt and not self.unproven


customers = Table(
    "customers",
    metadata,
    column("id", Key, primary_key=True),
    column("email", Key, unique=True),  # in lower case
    column("name", Text),
    column("phone", Text),
    column("group", Text, nullable=True),
    column("tax_exempt", Boolean),
    column("email_verified", Boolean),
    column("addresses", Json(tuple[Address, ...])),
    column("note", Text),
    column("password_hash", Text, nullable=True),
    column("created_at", Moment),
    column("unproven", Boolean, server_default=false()),
)
_c = customers.c
_ADD = upsert(customers).on_conflict_do_nothing()
_BY_EMAIL = select(customers).where(_c.email == bindparam("email"))
_PAGE = (
    select(customers)
    .where(_c.email >= bindparam("start"), _c.email != bindparam("after"), _c.email < bindparam("end"))
    .order_by(_c.email)
    .limit(bindparam("size"))
)


def from_row(row: Row) -> Customer:
    return Customer(**{field: getattr(row, field) for field in Customer.__struct_fields__})


def row_by_email(tx: Tx, email: str) -> Row | None:
    if not email.isascii() or "xn--" in email.lower():  # these have several spellings, of which one is stored
        with suppress(InvalidInput):
            email = check_email(email)
    return tx.one(_BY_EMAIL, email=email.strip().lower())


def require(tx: Tx, customer_id: str, *, lock: bool = False) -> Customer:
    row = tx.get(customers, customer_id, lock=lock)
    if row is None:
        raise NotFound("There is no such customer.")
    return from_row(row)


def tidy(tx: Tx, customer: Customer) -> Customer:
    addresses = tuple(check_address(a, f"addresses[{n}]") for n, a in enumerate(customer.addresses))
    group = customer.group and names.define(tx, names.CUSTOMER_GROUP, customer.group, "group")
    return replace(customer, email=check_email(customer.email).lower(), group=group, addresses=addresses)


def add(tx: Tx, new: NewCustomer, password_hash: str | None = None) -> Customer:
    customer = tidy(tx, Customer(id=new_id("cus"), created_at=tx.now, unproven=bool(password_hash), **asdict(new)))
    if not tx.run(_ADD, **asdict(customer), password_hash=password_hash):
        raise _email_taken()
    events.record(tx, "customer.created", customer.id)
    return customer


def create(ctx: Context, customer: NewCustomer) -> Customer:
    """Adds a customer, who can set a password by asking for a reset."""
    with ctx.write() as tx:
        return add(tx, customer)


def get(ctx: Context, customer_id: str) -> Customer:
    """One customer."""
    with ctx.read() as tx:
        return require(tx, customer_id)


def list_customers(ctx: Context, *, q: Label = "", limit: Limit = 50, cursor: Cursor = None) -> Page[Customer]:
    """Customers by email. `q` is how the email begins."""

    def build(rows: Sequence[Row]) -> list[Customer]:
        return [from_row(row) for row in rows]

    prefix, after = q.strip().lower(), cursor or ""
    with ctx.read() as tx:
        rows = tx.all(_PAGE, start=max(prefix, after), after=after, end=prefix_end(prefix), size=limit + 1)
    return page_of(rows, limit, "email", build)


def change(tx: Tx, before: Customer, changes: Changes) -> Customer:
    """Saves a patch of `NewCustomer`. The caller holds the customer's lock."""
    customer = tidy(tx, replace(before, **changes))
    if customer.email != before.email:
        if row_by_email(tx, customer.email):
            raise _email_taken()
        customer = replace(customer, email_verified=changes.get("email_verified", False))
    customer = replace(customer, unproven=customer.unproven and not customer.email_verified)
    tx.update(customers, before.id, **{f: getattr(customer, f) for f in (*NewCustomer.__struct_fields__, "unproven")})
    events.record(tx, "customer.updated", before.id, fields=sorted(changes))
    return customer


def _email_taken() -> Conflict:
    return Conflict("There is already an account with this email. Sign in or reset its password.", code="email_taken")
