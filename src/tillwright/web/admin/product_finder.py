"""Finds variants for staff to put on an order, by words of their title, options, SKU or barcode."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice

from tillwright.catalog import search, shelf
from tillwright.catalog.shelf import Shelved
from tillwright.catalog.types import Product
from tillwright.inventory import locations
from tillwright.web.admin.blocks import Badge, Link, Right, Table
from tillwright.web.admin.office import Office

SHOWN = 20


@dataclass(frozen=True)
class Offer:
    """A variant that is on sale."""

    sku: str
    title: str
    options: dict[str, str]
    image: str | None
    prices: dict[str, int]
    available: int | None  # None for any number
    gift_card: bool

    @property
    def name(self) -> str:
        return ", ".join([self.title, *self.options.values()])


@dataclass(frozen=True)
class Found:
    offers: list[Offer]
    has_more: bool = False


def find(office: Office, q: str) -> Found:
    """The first matches, with the variant that has this very SKU before the rest."""
    if not (q := q.strip()):
        return Found([])
    page, wanted = office.shop.products.list(q=q, active=True, limit=SHOWN), search.words(q)
    matching = (sku for product in page.items for sku in _matching(product, wanted))
    found = look_up(office, list(dict.fromkeys(chain([q], islice(matching, SHOWN + 1)))))
    return Found(found[:SHOWN], len(found) > SHOWN or page.next_cursor is not None)


def look_up(office: Office, skus: list[str]) -> list[Offer]:
    """Those of these SKUs that are on sale, in the order given."""
    with office.shop.ctx.read() as tx:
        shelved, sources = shelf.look_up(tx, skus), locations.active_codes(tx)
    return [_offer(shelved[sku], sources) for sku in skus if sku in shelved and shelved[sku].active]


def table(office: Office, found: Found, currency: str, actions: Callable[[Offer], object]) -> Table:
    """`actions` gives each row's last cell, such as a button that adds it."""
    rows = [
        (
            Link(offer.name, None, offer.sku, offer.image or ""),
            stock(offer),
            price(office, offer, currency),
            actions(offer),
        )
        for offer in found.offers
    ]
    title = "The first matches. Add a word to narrow them." if found.has_more else ""
    return Table(["Item", "Stock", Right("Price"), ""], rows, "Nothing on sale matches.", title)


def price(office: Office, offer: Offer, currency: str) -> str:
    listed = offer.prices.get(currency)
    return f"No {currency} price" if listed is None else office.money(listed, currency)


def stock(offer: Offer) -> str | Badge:
    if offer.available is None:
        return "No limit"
    return f"{offer.available:,} available" if offer.available else Badge("sold_out")


def _matching(product: Product, wanted: list[str]) -> list[str]:
    """The index finds a product if its variants have the words between them. Here one must have them all."""
    shared = search.words(" ".join([product.title, product.vendor, *product.tags]))
    whole_words: dict[str, int] = {}
    for variant in product.variants:
        own = search.words(" ".join([variant.sku, variant.barcode or "", *variant.options.values()]))
        if variant.active and all(any(word.startswith(each) for word in (*shared, *own)) for each in wanted):
            whole_words[variant.sku] = len(set(wanted) & set(own))
    # So that "shirt s" gives size S first, although every shirt has a word that begins with an s.
    return sorted(whole_words, key=lambda sku: -whole_words[sku])


def _offer(shelved: Shelved, sources: list[str]) -> Offer:
    variant = shelved.variant
    return Offer(
        sku=variant.sku,
        title=shelved.title,
        options=variant.options,
        image=variant.image or shelved.image,
        prices=variant.prices,
        available=shelved.can_sell(sources),
        gift_card=variant.gift_card,
    )
