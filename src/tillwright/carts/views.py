"""Carts as shoppers see them."""

from types import MappingProxyType
from typing import Literal

from msgspec import Struct

from tillwright.carts.current import CurrentCart
from tillwright.carts.offers import fingerprint
from tillwright.carts.tenders import CartCard
from tillwright.gift_cards.types import Gift
from tillwright.pricing import Adjustment, Quote, Totals
from tillwright.promotions.candidates import Candidates
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant
from tillwright.values.money import format_money

WHY_NOT = MappingProxyType(
    {
        "unknown": "We do not know this code.",
        "not_started": "This offer has not started yet.",
        "expired": "This offer has ended.",
        "used_up": "This code has been used up.",
        "customer_limit": "You have already used this offer.",
        "customer_group": "This offer is for a group of customers you are not signed in as.",
        "first_order_only": "This offer is for first orders only.",
        "wrong_currency": "This offer is not available in this currency.",
        "no_matching_items": "Nothing in the cart is covered by this offer.",
        "minimum_not_met": "This offer needs goods worth at least {minimum}.",
        "needs_more_items": "Add more of the items in this offer to qualify.",
        "no_shipping": "This offer applies once a shipping method is chosen.",
        "nothing_to_discount": "There is nothing left for this offer to take off.",
        "better_offer": "Your total is as low or lower without this offer.",
        "duplicate": "This offer is already on the cart.",
    }
)
_IN_CHECKOUT = (
    "This offer is in a checkout that you began elsewhere and have not paid for. Pay there, or empty that cart. "
    "Otherwise it is free again within 40 minutes."
)


class CartLine(Struct, frozen=True):
    id: str
    sku: str
    title: str
    slug: str | None
    options: dict[str, str]
    image: str | None
    quantity: int
    unit_price: int | None
    price_when_added: int | None
    added_at: Instant
    subtotal: int
    discount: int
    tax: int
    total: int  # after discounts and with tax; 0 where none of the line can be bought
    problem: Literal["short", "sold_out", "discontinued", "unpriced"] | None
    available: int | None  # given with a problem
    max_per_order: int | None
    gift_card: bool
    gifts: tuple[Gift, ...]  # whom its gift cards are for


class Coupon(Struct, frozen=True):
    code: str
    applied: bool
    reason: str | None = None
    message: str | None = None


class Cart(Struct, frozen=True, kw_only=True):
    id: str
    currency: str
    lines: list[CartLine]
    coupons: list[Coupon]
    adjustments: tuple[Adjustment, ...]
    totals: Totals
    prices_include_tax: bool
    requires_shipping: bool
    email: str | None
    name: str | None  # who it is for, where no address says
    shipping_address: Address | None
    billing_address: Address | None
    shipping_method: str | None  # None as well when the one chosen no longer serves this cart
    pickup_point: str | None
    note: str | None
    metadata: dict[str, str]
    checkout_id: str | None  # the open one
    gift_cards: list[CartCard]
    to_pay: int  # the total, less what they pay
    store_credit: int  # that its customer has in this currency
    use_store_credit: bool
    fingerprint: str  # of its goods, prices, contact, delivery and tenders


def view(current: CurrentCart) -> Cart:
    cart, contents, items = current.cart, current.cart.contents, current.items()
    method, point = current.delivery(items)
    quote = current.quote(items, method, point)
    cards = current.tenders.share_out(quote)
    return Cart(
        id=cart.link or cart.id,
        currency=cart.currency,
        lines=_lines(current, quote),
        coupons=_coupons(current, quote),
        adjustments=quote.adjustments,
        totals=quote.totals,
        prices_include_tax=quote.prices_include_tax,
        requires_shipping=any(line.requires_shipping for line in quote.lines),
        email=current.email,
        name=current.name,
        shipping_address=contents.shipping_address,
        billing_address=contents.billing_address,
        shipping_method=method.code if method else None,
        pickup_point=point.code if point else None,
        note=contents.note,
        metadata=contents.metadata,
        checkout_id=cart.open_checkouts[-1] if cart.open_checkouts else None,
        gift_cards=cards,
        to_pay=quote.totals.total - sum(card.amount for card in cards),
        store_credit=current.tenders.store_credit,
        use_store_credit=contents.use_store_credit,
        fingerprint=fingerprint(current, quote, point),
    )


def _lines(current: CurrentCart, quote: Quote) -> list[CartLine]:
    priced = {line.sku: line for line in quote.lines}
    lines = []
    for line in current.cart.contents.lines:
        q, shelved, short = priced.get(line.sku), current.shelved.get(line.sku), current.shortages.get(line.sku)
        shown = shelved if shelved and shelved.active else None  # a withdrawn product's edits stay private
        listed = shown.variant.prices.get(quote.currency) if shown else None
        lines.append(
            CartLine(
                id=line.id,
                sku=line.sku,
                title=shown.title if shown else line.title,
                slug=(shown and shown.slug) or None,
                options=shelved.variant.options if shelved else {},
                image=shown.variant.image or shown.image if shown else None,
                quantity=line.quantity,
                unit_price=q.unit_price if q else listed,
                price_when_added=line.price_when_added,
                added_at=line.added_at,
                subtotal=q.subtotal if q else 0,
                discount=q.discount if q else 0,
                tax=q.tax if q else 0,
                total=q.total if q else 0,
                problem=short.reason if short else None,
                available=short.available if short else None,
                max_per_order=shown.variant.max_per_order if shown else None,
                gift_card=bool(shelved and shelved.variant.gift_card),
                gifts=line.gifts,
            )
        )
    return lines


def why_not(found: Candidates, code: str, reason: str) -> str:
    return _IN_CHECKOUT if code in found.in_checkout else WHY_NOT.get(reason, reason)


def _coupons(current: CurrentCart, quote: Quote) -> list[Coupon]:
    found = current.promotions
    brought = {code: found.promotions[rule] for rule, code in found.codes.items()}
    shown = []
    for code in current.cart.contents.codes:
        promotion = brought.get(code)
        reason = quote.declined.get(promotion.id) if promotion else found.refused[code]
        message = why_not(found, code, reason) if reason else None
        if promotion and message and reason == "minimum_not_met":
            minimum = format_money(promotion.minimum[quote.currency], quote.currency, current.shop.locale)
            message = message.format(minimum=minimum)
        shown.append(Coupon(code, reason is None, reason, message))
    return shown
