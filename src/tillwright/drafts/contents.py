"""What staff may put in a draft, and how that becomes a cart's contents."""

import secrets
from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import replace

from tillwright.carts import details
from tillwright.carts.current import CurrentCart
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
from tillwright.runtime.validation import Changes
from tillwright.values.addresses import Address
from tillwright.values.fields import (
    MAX_LINES,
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


def change(ctx: Context, tx: Tx, cart: StoredCart, changes: Changes) -> CurrentCart:
    """Applies a patch of `DraftDetails`, without saving it."""
    terms, changes = cart.contents.draft or StaffTerms(), dict(changes)
    if (currency := changes.pop("currency", None)) not in (None, cart.currency):
        raise InvalidInput("A draft keeps its currency. Make another.", field="currency")
    if "customer_id" in changes:
        terms = replace(terms, customer_id=changes.pop("customer_id"))
    if terms.customer_id and (terms != cart.contents.draft or "email" in changes) and not changes.get("email"):
        changes["email"] = customers.require(tx, terms.customer_id).email
    elif terms.customer_id:
        customers.require(tx, terms.customer_id)
    if "lines" in changes:
        terms = _set_lines(tx, cart, terms, changes.pop("lines"))
    if "discount" in changes:
        terms = replace(terms, discount=_as_offer(changes.pop("discount"), currency or cart.currency))
    if "shipping_price" in changes:
        price, method = changes.pop("shipping_price"), changes.get("shipping_method", cart.contents.shipping_method)
        if price is not None and method is None:
            raise InvalidInput("Choose the shipping method that this price is for.", field="shipping_price")
        terms = replace(terms, shipping_price=None if price is None else (method, price))
    cart.change(draft=terms)
    return details.change(ctx, tx, cart, changes)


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


def _set_lines(tx: Tx, cart: StoredCart, terms: StaffTerms, given: Sequence[DraftLine]) -> StaffTerms:
    on_sale = shelf.look_up(tx, [each.sku for each in given if each.sku])
    lines: dict[str, Line] = {}
    prices: dict[str, int | None] = {}
    custom: dict[str, CustomLine] = {}
    for each in given:
        if each.sku and not each.title:
            sku, found = each.sku, _for_sale(each, on_sale.get(each.sku), cart.currency)
            title, reuses = found.title, found.sku_reuses
        elif each.title and each.unit_price is not None and not each.sku:
            sku, title, reuses = f"custom~{len(custom) + 1}", each.title, 0
            tax_class = names.Names(tx, names.TAX_CLASS).choose(each.tax_class, "tax_class")
            custom[sku] = CustomLine(title, each.requires_shipping, tax_class)
        else:
            raise InvalidInput("Give each line a `sku`, or a `title` and a `unit_price`.", field="lines")
        if prices.setdefault(sku, each.unit_price) != each.unit_price:
            raise InvalidInput(f"{sku} is given twice, at different prices.", field="lines", sku=sku)
        quantity = each.quantity + (lines[sku].quantity if sku in lines else 0)
        if sku in on_sale:
            check_gift_cards(on_sale[sku], quantity)
        lines[sku] = Line(f"line_{secrets.token_hex(6)}", sku, title, quantity, None, tx.now, reuses)
    cart.change(lines=tuple(lines.values()))
    return replace(terms, prices={sku: price for sku, price in prices.items() if price is not None}, custom=custom)


def _for_sale(line: DraftLine, found: Shelved | None, currency: str) -> Shelved:
    if found is None:
        raise InvalidInput(f"There is no SKU {line.sku!r}.", code="unknown_sku", field="lines", sku=line.sku)
    if not found.active or (line.unit_price is None and currency not in found.variant.prices):
        raise Conflict(f"{line.sku} is not for sale in {currency}.", code="not_for_sale", sku=line.sku)
    return found


def _as_offer(discount: Discount | None, currency: str) -> Offer | None:
    if discount is None:
        return None
    if (discount.percent is None) == (discount.amount is None) or ratio(discount.percent or "0") > 1:
        raise InvalidInput("Give the discount an `amount`, or a `percent` of at most 100.", field="discount")
    amounts = {} if discount.amount is None else {currency: discount.amount}
    return Offer(name=discount.label, percent=discount.percent, amounts=amounts)
