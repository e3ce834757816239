"""What a cart would be ordered as, and the fingerprint by which a shopper says that this is what they saw."""

import hashlib
from typing import Literal, get_args

import msgspec
from msgspec.structs import asdict

from tillwright.carts.current import CurrentCart
from tillwright.carts.tenders import CartCard
from tillwright.inventory.placement import Shortage
from tillwright.pricing import Quote
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address

Part = Literal["goods", "prices", "contact", "delivery", "tenders"]


class OfferedQuote(Quote, frozen=True, kw_only=True):
    """A quote for as much of the cart as can be had, with who and where it is for."""

    fingerprint: str
    shortages: list[Shortage]
    email: str | None
    name: str | None
    shipping_address: Address | None
    billing_address: Address | None
    pickup: PickupPoint | None
    note: str | None
    gift_cards: list[CartCard]
    to_pay: int


def offered(current: CurrentCart, quote: Quote, point: PickupPoint | None) -> OfferedQuote:
    """`quote` is for the cart's reduced items."""
    contents, cards = current.cart.contents, current.tenders.share_out(quote)
    return OfferedQuote(
        **asdict(quote),
        fingerprint=fingerprint(current, quote, point, is_reduced=bool(current.shortages)),
        shortages=list(current.shortages.values()),
        email=current.email,
        name=current.name,
        shipping_address=contents.shipping_address,
        billing_address=contents.billing_address,
        pickup=point,
        note=contents.note,
        gift_cards=cards,
        to_pay=quote.totals.total - sum(card.amount for card in cards),
    )


def fingerprint(current: CurrentCart, quote: Quote, point: PickupPoint | None, *, is_reduced: bool = False) -> str:
    """The cart's round and a digest of each `Part`, so that two fingerprints show what differs between them.

    An offer of less never has the cart's own fingerprint, which stays the same while a short line dwindles.
    """
    contents, lines = current.cart.contents, sorted(quote.lines, key=lambda line: line.sku)
    parts = (
        (is_reduced, [(line.sku, line.title, line.options, line.quantity) for line in lines], contents.gifts()),
        (quote.currency, quote.totals, [(line.unit_price, line.total) for line in lines]),
        (current.email, current.name, contents.shipping_address, contents.billing_address, contents.note),
        (quote.shipping and quote.shipping.code, point),
        [(card.id, card.amount) for card in current.tenders.share_out(quote)],
    )
    return ".".join(
        [contents.round, *(hashlib.blake2b(msgspec.json.encode(part), digest_size=8).hexdigest() for part in parts)]
    )


def round_of(seen: str) -> str:
    return seen.partition(".")[0]


def differences(seen: str, now: str) -> list[Part]:
    digests = zip(get_args(Part), seen.split(".")[1:], now.split(".")[1:], strict=False)
    return [part for part, before, after in digests if before != after]
