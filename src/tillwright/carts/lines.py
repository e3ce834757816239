"""Making a cart, reading it, and changing what is in it."""

import secrets
from collections.abc import Iterable

from msgspec.structs import replace

from tillwright import profile
from tillwright.carts import stored_cart
from tillwright.carts.current import CurrentCart, gather, is_still
from tillwright.carts.stored_cart import Line, StoredCart
from tillwright.carts.views import Cart, view
from tillwright.catalog import shelf
from tillwright.catalog.shelf import Shelved
from tillwright.customers import records
from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.gift_cards.types import Gift
from tillwright.orders.units import count
from tillwright.pricing import shelf_price
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.validation import check_currencies
from tillwright.values.addresses import check_email
from tillwright.values.fields import (
    MAX_LINES,
    MAX_QUANTITY,
    Currency,
    IdempotencyKey,
    Quantity,
    Sku,
    UnitList,
    Units,
)

MAX_GIFT_CARDS = 500  # each is a card and an email of its own


def create(
    ctx: Context,
    *,
    currency: Currency | None = None,
    lines: UnitList = (),
    customer_id: str | None = None,
    client: str | None = None,
) -> Cart:
    """Makes a cart. A customer has only one, so for them the lines are added to it."""
    ctx.throttle.count("new_cart", client)
    check_currencies([currency] if currency else [], "currency")
    with ctx.write() as tx:
        if customer_id:
            cart = for_customer(tx, customer_id)
            cart.set_currency(currency or cart.currency)
        else:
            cart = stored_cart.new(None, currency or profile.current(tx).currency)
        current = _add(ctx, tx, cart, lines)
        stored_cart.save(tx, cart, is_new=not customer_id)
    return view(current)


def for_customer(tx: Tx, customer_id: str) -> StoredCart:
    """The customer's cart, locked, and made if need be."""
    records.require(tx, customer_id, lock=True)
    if cart := stored_cart.find(tx, stored_cart.id_for_customer(tx, customer_id) or "", lock=True):
        return cart
    cart = stored_cart.new(customer_id, profile.current(tx).currency)
    stored_cart.save(tx, cart, is_new=True)
    return cart


def get(ctx: Context, cart_id: str, *, customer_id: str | None = None) -> Cart:
    """A cart at today's prices and availability."""
    with ctx.read() as tx:
        current = gather(ctx, tx, stored_cart.require(tx, cart_id, customer_id))
    return view(current)


def add_line(
    ctx: Context,
    cart_id: str,
    sku: Sku,
    quantity: Quantity = 1,
    *,
    gift: Gift | None = None,
    idempotency_key: IdempotencyKey | None = None,
    customer_id: str | None = None,
) -> Cart:
    """Adds to any of that SKU already there. For a gift card, `gift` says whom these units are for."""
    once = Once(f"lines:{cart_id}", idempotency_key, (sku, quantity, *filter(None, [gift])))
    with ctx.write() as tx:
        cart = stored_cart.require(tx, cart_id, customer_id, lock=True)
        if once.recall(tx):
            current = gather(ctx, tx, cart)
        else:
            current = _add(ctx, tx, cart, [Units(sku, quantity)])
            if gift:
                _address_to(cart, current.shelved[sku], quantity, gift)
            once.remember(tx, sku)
            stored_cart.save(tx, cart)
    return view(current)


def set_quantity(ctx: Context, tx: Tx, cart: StoredCart, line_id: str, quantity: int) -> CurrentCart:
    """Without saving the cart."""
    before = next((line for line in cart.contents.lines if line.id == line_id), None)
    if before is None:
        raise NotFound("There is no such line in the cart.")
    cart.require_shoppers_own()
    lines = (line.with_quantity(quantity) if line is before else line for line in cart.contents.lines)
    cart.change(lines=tuple(line for line in lines if line.quantity))
    current = gather(ctx, tx, cart)
    if quantity > before.quantity and before.sku in current.shelved:
        _check_quantity(current.shelved[before.sku], quantity)
    return current


def _address_to(cart: StoredCart, shelved: Shelved, added: int, gift: Gift) -> None:
    if not shelved.variant.gift_card:
        raise InvalidInput("Only a gift card can be given a recipient.", field="gift")
    gift = replace(gift, email=check_email(gift.email) if gift.email else None)

    def addressed(line: Line) -> Line:
        unaddressed = (Gift(),) * (line.quantity - added - len(line.gifts))
        return replace(line, gifts=line.gifts + unaddressed + (gift,) * added)

    cart.change(
        lines=tuple(addressed(line) if line.sku == shelved.variant.sku else line for line in cart.contents.lines)
    )


def check_gift_cards(shelved: Shelved, quantity: int) -> None:
    if shelved.variant.gift_card and quantity > MAX_GIFT_CARDS:
        raise InvalidInput(f"A line holds at most {MAX_GIFT_CARDS:,} gift cards.", field="quantity")


def _check_quantity(shelved: Shelved, quantity: int) -> None:
    check_gift_cards(shelved, quantity)
    if quantity > MAX_QUANTITY:
        raise InvalidInput(f"A line holds at most {MAX_QUANTITY:,} units.", field="quantity")
    if (most := shelved.variant.max_per_order) and quantity > most:
        message = f"An order can have at most {most:,} of {shelved.title}."
        raise Conflict(message, code="over_max_per_order", sku=shelved.variant.sku, max_per_order=most)


def _add(ctx: Context, tx: Tx, cart: StoredCart, added: Iterable[Units]) -> CurrentCart:
    cart.require_shoppers_own()
    lines, wanted = {line.sku: line for line in cart.contents.lines}, count(added)
    shelved = shelf.look_up(tx, lines.keys() | wanted.keys())
    group = records.require(tx, cart.customer_id).group_in_force if cart.customer_id and wanted else None
    for sku, quantity in wanted.items():
        if sku not in shelved:
            raise InvalidInput(f"There is no SKU {sku!r}.", code="unknown_sku", field="sku", sku=sku)
        if not shelved[sku].active or cart.currency not in shelved[sku].variant.prices:
            raise Conflict(f"{sku} is not for sale in {cart.currency}.", code="not_for_sale", sku=sku)
        if sku in lines and is_still(lines[sku], shelved[sku]):
            lines[sku] = replace(lines[sku], quantity=lines[sku].quantity + quantity)
        else:
            price, _, _ = shelf_price(shelved[sku].variant, cart.currency, tx.now, quantity, group)
            line_id = f"line_{secrets.token_hex(6)}"
            lines[sku] = Line(line_id, sku, shelved[sku].title, quantity, price, tx.now, shelved[sku].sku_reuses)
        _check_quantity(shelved[sku], lines[sku].quantity)
    if len(lines) > max(MAX_LINES, len(cart.contents.lines)):
        raise InvalidInput(f"A cart holds at most {MAX_LINES:,} lines.", code="too_many_lines", field="lines")
    cart.change(lines=tuple(lines.values()))
    return gather(ctx, tx, cart, shelved)
