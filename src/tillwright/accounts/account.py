"""What a signed-in customer can see and change."""

from typing import Annotated

from msgspec import Struct

from tillwright.accounts import edits
from tillwright.carts import lines, stored_cart
from tillwright.carts.views import Cart
from tillwright.customers import records
from tillwright.customers.records import AddressBook, Customer
from tillwright.orders.search import list_orders
from tillwright.orders.views import Order
from tillwright.runtime.context import Context
from tillwright.runtime.paging import Cursor, Limit, Page
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.addresses import Address
from tillwright.values.fields import Label, Record


class Account(Struct, frozen=True):
    id: str
    email: str
    email_verified: bool
    name: str
    phone: str
    addresses: tuple[Address, ...]


class AccountDetails(Record, frozen=True):
    name: Label
    phone: Label
    addresses: AddressBook


def as_account(customer: Customer) -> Account:
    return Account(*(getattr(customer, field) for field in Account.__struct_fields__))


def get(ctx: Context, customer_id: str) -> Account:
    """The customer's own details and address book."""
    return as_account(records.get(ctx, customer_id))


def update(ctx: Context, customer_id: str, changes: Annotated[Changes, PatchOf(AccountDetails)]) -> Account:
    """Changes the customer's details. `addresses` replaces the address book; the first is the default.

    Changing or removing an address ends the open checkout that uses it.
    """
    return as_account(edits.change(ctx, customer_id, changes))


def cart(ctx: Context, customer_id: str) -> Cart:
    """The customer's cart."""
    with ctx.read() as tx:
        cart_id = stored_cart.id_for_customer(tx, customer_id)
    return lines.get(ctx, cart_id, customer_id=customer_id) if cart_id else lines.create(ctx, customer_id=customer_id)


def orders(ctx: Context, customer_id: str, *, limit: Limit = 20, cursor: Cursor = None) -> Page[Order]:
    """The customer's orders, newest first. Those placed as a guest appear once the email is verified."""
    return list_orders(ctx, customer_id=customer_id, limit=limit, cursor=cursor)
