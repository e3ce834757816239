"""Who a cart is for and how it will reach them."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from tillwright.carts import stored_cart
from tillwright.carts.current import CurrentCart, gather
from tillwright.carts.stored_cart import StoredCart
from tillwright.customers import records
from tillwright.errors import InvalidInput
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.paging import Page
from tillwright.runtime.validation import Changes, check_currencies
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address, check_address, check_email, place_of
from tillwright.values.fields import MAX_METADATA_BYTES, Code, Currency, Label, Metadata, Note, Record


class CartDetails(Record, frozen=True):
    currency: Currency
    email: Label | None
    name: Label | None
    shipping_address: Address | None
    billing_address: Address | None
    shipping_method: Code | None
    pickup_point: Code | None
    note: Note | None
    metadata: Metadata
    use_store_credit: bool


class ShippingOption(Struct, frozen=True):
    code: str
    name: str
    description: str
    price: int  # after any promotion on it
    total: int  # of the cart with this method, at its first pickup point
    pickup: bool
    pickup_points: list[PickupPoint]


def change(ctx: Context, tx: Tx, cart: StoredCart, changes: Changes) -> CurrentCart:
    """Applies a patch of `CartDetails`, without saving it."""
    tidied = _tidy(changes)
    cart.set_currency(tidied.pop("currency", cart.currency))
    customer = records.require(tx, cart.customer_id) if cart.customer_id else None
    if customer:
        cart.follow_address_book(customer.addresses)
    if tidied.get("use_store_credit") and not cart.buyer_id:
        raise InvalidInput("Only a customer who is signed in has store credit.", field="use_store_credit")
    cart.change(**tidied)
    if customer:
        email = cart.contents.email
        cart.change(email=None if email and email.lower() == customer.email else email)
        cart.note_addresses_from(customer.addresses)
    current = gather(ctx, tx, cart)
    _check_delivery(current, changes)
    return current


def _tidy(changes: Changes) -> dict[str, Any]:
    tidied = dict(changes)
    if tidied.get("email") is not None:
        tidied["email"] = check_email(tidied["email"])
    if "name" in tidied:
        tidied["name"] = " ".join((tidied["name"] or "").split()) or None
    for field in ("shipping_address", "billing_address"):
        if tidied.get(field):
            tidied[field] = check_address(tidied[field], field)
    if "shipping_address" in tidied:
        tidied["shipping_place"] = tidied["shipping_address"] and place_of(tidied["shipping_address"])
    check_currencies([tidied["currency"]] if "currency" in tidied else [], "currency")
    if len(msgspec.json.encode(tidied.get("metadata"))) > MAX_METADATA_BYTES:
        raise InvalidInput(f"Metadata may come to {MAX_METADATA_BYTES:,} bytes in all, as JSON.", field="metadata")
    return tidied


def _check_delivery(current: CurrentCart, changes: Changes) -> None:
    contents = current.cart.contents
    method, points = current.methods.get(contents.shipping_method or "", (None, {}))
    if changes.get("shipping_method"):
        shipped = tuple(item for item in current.items() if item.variant.requires_shipping)
        if method is None or (shipped and not current.is_open(method, shipped)):
            message = f"The shipping method {contents.shipping_method!r} is not open to this cart and address."
            raise InvalidInput(message, code="shipping_method_unavailable", field="shipping_method")
    if changes.get("pickup_point") and method and contents.pickup_point not in points:
        message = f"{contents.pickup_point!r} is not a pickup point of {method.name}."
        raise InvalidInput(message, code="unknown_pickup_point", field="pickup_point")


def shipping_methods(ctx: Context, cart_id: str, *, customer_id: str | None = None) -> Page[ShippingOption]:
    """The methods open to a cart, with their prices. Until it has an address, every zone's are listed."""
    return Page(shipping_options(ctx, lambda tx: stored_cart.require(tx, cart_id, customer_id)), None)


def shipping_options(ctx: Context, find_cart: Callable[[Tx], StoredCart]) -> list[ShippingOption]:
    with ctx.read() as tx:
        cart = find_cart(tx)
        if cart.contents.pickup_point:  # what it lacks, another method may still deliver
            cart.change(pickup_point=None)
        current = gather(ctx, tx, cart)
    items, options = current.items(), []
    for method, points in current.methods.values():
        if current.is_open(method, items):
            totals = current.quote(items, method, next(iter(points.values()), None)).totals
            options.append(
                ShippingOption(
                    method.code,
                    method.name,
                    method.description,
                    totals.shipping,
                    totals.total,
                    method.pickup,
                    [*points.values()],
                )
            )
    return options
