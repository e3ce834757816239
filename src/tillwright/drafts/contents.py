"""What staff may put in a draft, and how that becomes a cart's contents."""

import secrets
from collections.abc import Sequence
from itertools import count
from typing import Annotated

from msgspec.structs import replace

from tillwright.carts import details
from tillwright.carts.lines import check_gift_cards
from tillwright.carts.staff_terms import CustomLine, StaffTerms
from tillwright.carts.stored_cart import Line, StoredCart
from tillwright.catalog import shelf
from tillwright.catalog.shelf import Shelved
from tillwright.customers import records as customers
from tillwright.errors import Conflict, InvalidInput
from tillwright.pricing import Offer
from tillwright.pricing.discounts import ratio
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import fingerprint
from tillwright.runtime.validation import Changes
from tillwright.values.addresses import Address
from tillwright.values.custom_skus import custom_sku
from tillwright.values.fields import (
    MAX_LINES,
    MAX_QUANTITY,
    Amount,
    Code,
    Currency,
    Label,
    Limits,
    Metadata,
    Name,
    Note,
    Percent,
    Quantity,
    Record,
    Sku,
)


class DraftLine(Record, frozen=True, kw_only=True):
    """Goods by `sku`, or a custom line by `title` and `unit_price`."""

    sku: Sku | None = None
    title: Name | None = None
    quantity: Quantity = 1
    unit_price: Amount | None = None  # today's, if left out
    requires_shipping: bool = False  # this and the tax class are for a custom line
    tax_class: Name = "standard"


class Discount(Record, frozen=True, kw_only=True):
    """A `percent` or an `amount` off the goods."""

    percent: Percent | None = None
    amount: Amount | None = None
    label: Name = "Discount"


class DraftDetails(Record, frozen=True, kw_only=True):
    currency: Currency | None = None
    email: Label | None = None  # the customer's, if left out
    customer_id: Label | None = None
    lines: Annotated[tuple[DraftLine, ...], Limits(max_length=MAX_LINES)] = ()
    discount: Discount | None = None
    name: Label | None = None
    shipping_address: Address | None = None
    billing_address: Address | None = None
    shipping_method: Code | None = None
    shipping_price: Amount | None = None
    pickup_point: Code | None = None
    note: Note | None = None
    metadata: Metadata = {}
    use_store_credit: bool = False


class DraftChanges(DraftDetails, frozen=True, kw_only=True):
    expected_version: Label | None = None


def lock_customer(tx: Tx, customer_id: str | None) -> None:
    """Before a draft is given to them, so that they cannot be erased without it."""
    if customer_id is not None and tx.get(customers.customers, customer_id, lock=True) is None:
        raise InvalidInput("There is no such customer.", code="unknown_customer", field="customer_id")


def change(ctx: Context, tx: Tx, cart: StoredCart, changes: Changes) -> None:
    """Applies a patch of `DraftDetails`, without saving it."""
    terms, changes = cart.contents.draft or StaffTerms(), dict(changes)
    was_for = _whose(cart)
    if changes.pop("currency", None) not in (None, cart.currency):
        raise InvalidInput("A draft keeps its currency. Make another.", field="currency")
    if (customer_id := changes.pop("customer_id", terms.customer_id)) != terms.customer_id:
        terms = replace(terms, customer_id=customer_id)
        changes = {"email": None, "use_store_credit": False, **changes}  # these were the last customer's
    if customer_id and "email" in changes and not changes["email"]:
        changes["email"] = customers.require(tx, customer_id).email
    if changes.get("use_store_credit") and not customer_id:
        raise InvalidInput("Only a draft that is for a customer can use store credit.", field="use_store_credit")
    if "lines" in changes:
        terms = _set_lines(tx, cart, terms, changes.pop("lines"))
    if "discount" in changes:
        terms = replace(terms, discount=_as_offer(changes.pop("discount"), cart.currency))
    if "shipping_price" in changes:
        price, method = changes.pop("shipping_price"), changes.get("shipping_method", cart.contents.shipping_method)
        if price is not None and method is None:
            raise InvalidInput("Choose the shipping method that this price is for.", field="shipping_price")
        terms = replace(terms, shipping_price=None if price is None else (method, price))
    cart.change(draft=terms, gift_cards={})  # a card was put toward the draft as its holder saw it
    details.change(ctx, tx, cart, changes)
    if _whose(cart) != was_for:
        cart.renew_link()


def _whose(cart: StoredCart) -> tuple[str | None, str]:
    return cart.buyer_id, (cart.contents.email or "").lower()


def lines_of(cart: StoredCart) -> tuple[DraftLine, ...]:
    """As staff gave them."""
    terms, given = cart.contents.draft or StaffTerms(), []
    for line in cart.contents.lines:
        shown = DraftLine(sku=line.sku, quantity=line.quantity, unit_price=terms.prices.get(line.sku))
        if custom := terms.custom.get(line.sku):
            shown = replace(
                shown,
                sku=None,
                title=custom.title,
                requires_shipping=custom.requires_shipping,
                tax_class=custom.tax_class,
            )
        given.append(shown)
    return tuple(given)


def discount_of(cart: StoredCart) -> Discount | None:
    offer = cart.contents.draft.discount if cart.contents.draft else None
    return Discount(percent=offer.percent, amount=offer.amounts.get(cart.currency), label=offer.name) if offer else None


def version_of(cart: StoredCart) -> str:
    return fingerprint((cart.contents.draft, lines_of(cart)))


def _set_lines(tx: Tx, cart: StoredCart, terms: StaffTerms, given: Sequence[DraftLine]) -> StaffTerms:
    skus = {each.sku for each in given if each.sku}
    on_sale, made_up = shelf.look_up(tx, skus), (sku for n in count(1) if (sku := custom_sku(n)) not in skus)
    before = {line.sku: line for line in cart.contents.lines}
    lines: dict[str, Line] = {}
    prices: dict[str, int | None] = {}
    custom: dict[str, CustomLine] = {}
    for each in given:
        if each.sku and not each.title:
            # One that it already has stays the product it was, and shows its problem if that is no longer sold.
            kept = before.get(each.sku) if each.sku not in terms.custom else None
            line = lines.get(each.sku) or kept or _new_line(tx, each, on_sale.get(each.sku), cart.currency)
        elif each.title and each.unit_price is not None and not each.sku:
            sku, tax_class = next(made_up), names.Names(tx, names.TAX_CLASS).choose(each.tax_class, "tax_class")
            custom[sku] = CustomLine(each.title, each.requires_shipping, tax_class)
            is_same = terms.custom.get(sku) == custom[sku]
            line = before[sku] if is_same else Line(_line_id(), sku, each.title, 0, None, tx.now)
        else:
            raise InvalidInput("Give each line a `sku`, or a `title` and a `unit_price`.", field="lines")
        sku, quantity = line.sku, each.quantity + (line.quantity if line.sku in lines else 0)
        if prices.setdefault(sku, each.unit_price) != each.unit_price:
            raise InvalidInput(f"{sku} is given twice, at different prices.", field="lines", sku=sku)
        if quantity > MAX_QUANTITY:
            raise InvalidInput(f"A draft takes at most {MAX_QUANTITY:,} of {sku}.", field="lines", sku=sku)
        if sku in on_sale:
            check_gift_cards(on_sale[sku], quantity)
        lines[sku] = replace(line, quantity=quantity)
    cart.change(lines=tuple(lines.values()))
    return replace(terms, prices={sku: price for sku, price in prices.items() if price is not None}, custom=custom)


def _line_id() -> str:
    return f"line_{secrets.token_hex(6)}"


def _new_line(tx: Tx, line: DraftLine, found: Shelved | None, currency: str) -> Line:
    if found is None:
        raise InvalidInput(f"There is no SKU {line.sku!r}.", code="unknown_sku", field="lines", sku=line.sku)
    if not found.active or (line.unit_price is None and currency not in found.variant.prices):
        raise Conflict(f"{line.sku} is not for sale in {currency}.", code="not_for_sale", sku=line.sku)
    return Line(_line_id(), found.variant.sku, found.title, 0, None, tx.now, found.sku_reuses)


def _as_offer(discount: Discount | None, currency: str) -> Offer | None:
    if discount is None:
        return None
    if (discount.percent is None) == (discount.amount is None) or ratio(discount.percent or "0") > 1:
        raise InvalidInput("Give the discount an `amount`, or a `percent` of at most 100.", field="discount")
    amounts = {} if discount.amount is None else {currency: discount.amount}
    return Offer(name=discount.label, percent=discount.percent, amounts=amounts)
