"""Decides what a cart would be bought on, or why it cannot be. Writes nothing."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tillwright.carts import offers
from tillwright.carts.current import CurrentCart
from tillwright.carts.offers import OfferedQuote
from tillwright.carts.stored_cart import StoredCart
from tillwright.carts.views import why_not
from tillwright.errors import (
    CartChanged,
    Conflict,
    CouponUnavailable,
    GiftCardUnavailable,
    InvalidInput,
    OutOfStock,
    PriceChanged,
)
from tillwright.orders.snapshot import CardShare, Contact, Terms
from tillwright.payments.gift_card import GIFT_CARD
from tillwright.payments.provider import Provider
from tillwright.pricing import Item, Quote, QuoteLine
from tillwright.values.fields import MAX_TOTAL
from tillwright.values.money import format_money

IfShort = Literal["ask", "fail", "ship_available"]


class Accepted(Struct, frozen=True):
    """What the shopper said yes to."""

    total: int
    currency: str | None
    fingerprint: str | None
    if_short: IfShort


def check_not_ordered(cart: StoredCart, accepted: Accepted) -> None:
    last_round, order_id = cart.contents.last_order or (None, None)
    if order_id and cart.contents.draft:
        raise Conflict("This has already been ordered.", code="already_paid", order_id=order_id)
    if accepted.fingerprint and offers.round_of(accepted.fingerprint) == last_round:
        raise Conflict("This cart has been ordered since you saw it.", code="already_paid", order_id=order_id)


def agree(current: CurrentCart, provider: Provider, accepted: Accepted) -> tuple[Terms, Contact]:
    check_not_ordered(current.cart, accepted)
    if current.cart.contents.draft:  # staff priced it as a whole
        accepted = replace(accepted, if_short="fail")
    if not current.cart.contents.lines:
        raise Conflict("The cart is empty.", code="empty_cart")
    items = current.items(reduced=True)
    contact = _contact(current, items)
    quote, point = current.priced(items)
    _check_accepted(current, offer := offers.offered(current, quote, point), accepted)
    if max(quote.totals.subtotal, quote.totals.total) > MAX_TOTAL:
        raise _too_large()
    check_amount(offer.to_pay, quote.currency, provider)
    place = current.destination(items, point)
    shares = tuple(CardShare(card.id, card.ending, card.amount) for card in offer.gift_cards if card.amount)
    paying = provider.name if offer.to_pay else GIFT_CARD if shares else None
    return Terms(quote, paying, current.shop.capture, point, place.country, place.region, gift_cards=shares), contact


def _check_accepted(current: CurrentCart, offer: OfferedQuote, accepted: Accepted) -> None:
    shortages, total = offer.shortages, offer.totals.total
    if accepted.currency not in (None, offer.currency):  # changed in another tab, so the same number means another sum
        raise PriceChanged(f"Prices are now in {offer.currency}. Check the total again.", quote=offer)
    # Losing a line can lose a discount, so the reduced total may be the higher one.
    if shortages and (accepted.if_short != "ship_available" or not offer.lines or total > accepted.total):
        shown = offer if offer.lines and accepted.if_short != "fail" else None
        raise OutOfStock("Some of the cart is not available.", shortages=shortages, quote=shown)
    if accepted.fingerprint is not None and not _was_seen(current, offer, accepted.fingerprint):
        changed = offers.differences(accepted.fingerprint, offer.fingerprint)
        raise CartChanged("The cart has changed since you saw it. Check it again.", quote=offer, changed=changed)
    if not shortages and total != accepted.total:
        raise _total_differs(current, offer, accepted.total)
    for card in offer.gift_cards if accepted.fingerprint is None else ():  # with one, the shopper has seen why
        if card.message:
            raise GiftCardUnavailable(card.message, card_id=card.id, reason=card.reason, quote=offer)


def _was_seen(current: CurrentCart, offer: OfferedQuote, seen: str) -> bool:
    """The cart's own fingerprint, with `ship_available`, accepts however many of each short line there are."""
    if seen == offer.fingerprint:
        return True
    return bool(offer.shortages) and seen == offers.fingerprint(current, *current.priced(current.items()))


def _contact(current: CurrentCart, items: tuple[Item, ...]) -> Contact:
    contents = current.cart.contents
    if not current.email:
        raise InvalidInput("The cart needs an email address.", code="email_required", field="email")
    address = None
    if any(item.variant.requires_shipping for item in items):
        method, point = current.delivery(items)
        if method and method.pickup:
            if point is None:
                raise InvalidInput("Choose a pickup point.", code="pickup_point_required", field="pickup_point")
        elif not (address := contents.shipping_address):
            raise InvalidInput("The cart needs a delivery address.", code="address_required", field="shipping_address")
        elif method is None:
            message = "Choose a shipping method that serves this address."
            raise InvalidInput(message, code="shipping_method_required", field="shipping_method")
    billed = contents.billing_address or (None if address else contents.shipping_address)
    name = None if address else contents.name if billed else current.name
    return Contact(current.email, address, billed, contents.note, contents.metadata, name, contents.gifts())


def _total_differs(current: CurrentCart, quote: OfferedQuote, expected_total: int) -> Conflict:
    refused = current.promotions.refused
    for code in current.cart.contents.codes if quote.totals.total > expected_total else ():
        if (reason := refused.get(code)) in ("used_up", "customer_limit", "first_order_only"):
            return CouponUnavailable(why_not(current.promotions, code, reason), coupon=code, reason=reason, quote=quote)
    total = format_money(quote.totals.total, quote.currency, current.shop.locale)
    return PriceChanged(f"The total is now {total}.", quote=quote)


def summary(currency: str, title: str, amount: int) -> Quote:
    """For a payment page that takes only part of an order, and so cannot list its goods."""
    line = QuoteLine("payment", title, {}, None, 1, amount, "regular", False, "", False, amount, 0, 0, amount)
    return Quote(currency).with_lines((line,))


def _too_large() -> Conflict:
    return Conflict("The total is too large to be paid at once.", code="amount_too_large")


def check_amount(total: int, currency: str, provider: Provider) -> None:
    if total and not provider.takes(currency):
        raise Conflict(f"{provider.label} does not take {currency}. Pay another way.", code="currency_not_taken")
    if total > min(MAX_TOTAL, provider.maximum(currency)):
        raise _too_large()
    if 0 < total < (minimum := provider.minimum(currency)):
        message = f"Online payments must be at least {format_money(minimum, currency)}."
        raise Conflict(message, code="amount_too_small", minimum=minimum)
    if total % (step := provider.step(currency)):
        message = f"Online payments in {currency} must be a multiple of {format_money(step, currency)}."
        raise Conflict(message, code="amount_off_step", step=step)
