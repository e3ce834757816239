"""Revalidates a cart against today's catalog, stock and rules, and prices it.

`gather` does all the reading, so that pricing can run after the cart's lock is released.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from tillwright import profile, shipping, tax
from tillwright.carts import tenders
from tillwright.carts.staff_terms import DISCOUNT_RULE
from tillwright.carts.stored_cart import Line, StoredCart
from tillwright.catalog import shelf
from tillwright.catalog.shelf import Shelved
from tillwright.customers import records
from tillwright.inventory import locations, movements
from tillwright.inventory.placement import Shortage
from tillwright.orders.status import OrderHistory
from tillwright.pricing import Basket, Item, Offer, Place, Quote, Stage, TaxProvider, price
from tillwright.pricing.shipping import shipped_grams
from tillwright.promotions import candidates
from tillwright.promotions.slots import Shopper
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.shipping import PickupPoint, ShippingMethod
from tillwright.values.addresses import place_of


@dataclass
class CurrentCart:
    cart: StoredCart
    now: datetime
    shop: profile.Profile
    customer: records.Customer | None
    email: str | None
    shelved: dict[str, Shelved]
    active_locations: list[str]
    methods: dict[str, tuple[ShippingMethod, dict[str, PickupPoint]]]
    promotions: candidates.Candidates
    tenders: tenders.Tenders
    tax: TaxProvider
    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        contents = self.cart.contents
        method, points = self.methods.get(contents.shipping_method or "", (None, {}))
        point = points.get(contents.pickup_point or "")
        self._chosen = method, point
        # The locations this cart may draw on, the preferred first.
        self.sources = sorted(self.active_locations, key=lambda code: method is None or code != method.location)
        if point and point.own and any(s.variant.requires_shipping and s.active for s in self.shelved.values()):
            self.sources = [point.code]
        self.shortages = {short.sku: short for line in contents.lines if (short := self._shortage(line))}

    @property
    def name(self) -> str | None:
        return self.cart.contents.name or (self.customer and self.customer.name) or None

    @property
    def customer_group(self) -> str | None:
        return self.customer.group_in_force if self.customer else None

    def _shortage(self, line: Line) -> Shortage | None:
        shelved = self.shelved.get(line.sku)
        if shelved is None or not shelved.active:
            return Shortage(line.sku, line.quantity, 0, "discontinued")
        if self.cart.currency not in shelved.variant.prices:
            return Shortage(line.sku, line.quantity, 0, "unpriced")
        limits = (shelved.can_sell(self.sources), shelved.variant.max_per_order)
        available = min((limit for limit in limits if limit is not None), default=line.quantity)
        if available >= line.quantity:
            return None
        return Shortage(line.sku, line.quantity, available, "short" if available else "sold_out")

    def items(self, *, reduced: bool = False) -> tuple[Item, ...]:
        """Leaves out lines of which none can be bought; `reduced` also cuts short ones to what is there."""
        items = []
        for line in self.cart.contents.lines:
            short = self.shortages.get(line.sku)
            if short is None or short.available:
                s = self.shelved[line.sku]
                quantity = short.available if short and reduced else line.quantity
                items.append(Item(s.variant, quantity, s.title, s.collections, s.image))
        return tuple(items)

    def delivery(self, items: tuple[Item, ...]) -> tuple[ShippingMethod | None, PickupPoint | None]:
        """The chosen method and point, as far as these items need one and it is open to them."""
        method, point = self._chosen
        return (method, point) if method and self.is_open(method, items) else (None, None)

    def is_open(self, method: ShippingMethod, items: tuple[Item, ...]) -> bool:
        place = self.cart.contents.shipping_place
        return (
            any(item.variant.requires_shipping for item in items)
            and (method.pickup or place is None or method.serves(place))
            and method.base_price(self.cart.currency, shipped_grams(items)) is not None
        )

    def destination(self, items: tuple[Item, ...], point: PickupPoint | None) -> Place:
        contents = self.cart.contents
        if point:
            return place_of(point.address) if point.address else self.shop.home()
        billed, shipped_to = contents.billing_address, contents.shipping_place
        if billed and not (shipped_to and any(item.variant.requires_shipping for item in items)):
            return place_of(billed)
        return shipped_to or self.shop.home()

    def priced(self, items: tuple[Item, ...]) -> tuple[Quote, PickupPoint | None]:
        """With the delivery that the cart has chosen."""
        method, point = self.delivery(items)
        return self.quote(items, method, point), point

    def is_paid_by_cards(self) -> bool:
        if not self.tenders.cards:
            return False
        quote, _ = self.priced(self.items(reduced=True))
        return sum(card.amount for card in self.tenders.share_out(quote)) == quote.totals.total

    def quote(self, items: tuple[Item, ...], method: ShippingMethod | None, point: PickupPoint | None) -> Quote:
        shop, customer = self.shop, self.customer
        basket = Basket(
            currency=self.cart.currency,
            items=items,
            destination=self.destination(items, point),
            at=self.now,
            customer_group=self.customer_group,
            tax_exempt=bool(customer and customer.is_exempt),
            metadata=self.cart.contents.metadata,
        )
        offers: dict[str, Offer] = dict(self.promotions.promotions)
        if draft := self.cart.contents.draft:
            offers = {DISCOUNT_RULE: draft.discount} if draft.discount else {}
            method = method and draft.method(method, self.cart.currency)
        rules = shop.pricing_rules(self.tax, offers=offers, codes=self.promotions.codes, shipping=method)
        return price(basket, rules, self.stages)


def is_still(line: Line, shelved: Shelved | None) -> bool:
    """Whether the line's SKU still names the product that was added."""
    return shelved is not None and shelved.sku_reuses == line.sku_reuses


def gather(ctx: Context, tx: Tx, cart: StoredCart, shelved: Mapping[str, Shelved] | None = None) -> CurrentCart:
    contents = cart.contents
    if shelved is None:
        shelved = shelf.look_up(tx, [line.sku for line in contents.lines])
    if contents.draft:
        shelved = contents.draft.shelved(shelved, cart.currency)
    shelved = {line.sku: shelved[line.sku] for line in contents.lines if is_still(line, shelved.get(line.sku))}
    for checkout_id in cart.open_checkouts:  # what the cart itself holds is available to it
        for sku, places in movements.claimed_by(tx, checkout_id).items():
            for location, quantity in places.items() if sku in shelved else ():
                shelved[sku].available[location] += quantity
    customer = records.require(tx, buyer_id) if (buyer_id := cart.buyer_id) else None
    if customer:
        cart.follow_address_book(customer.addresses)
    email = contents.email or (customer.email if customer else None)
    shopper = Shopper(email and email.lower(), buyer_id)
    return CurrentCart(
        cart=cart,
        now=tx.now,
        shop=profile.current(tx),
        customer=customer,
        email=email,
        shelved=shelved,
        active_locations=locations.active_codes(tx),
        methods=shipping.offered(tx),
        promotions=candidates.for_cart(tx, contents.codes, shopper, cart.open_checkouts, OrderHistory(tx)),
        tenders=tenders.gather(ctx, tx, cart),
        tax=ctx.tax_provider or tax.rate_table(tx),
        stages=ctx.stages,
    )
