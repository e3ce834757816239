"""What is being priced."""

from datetime import datetime
from typing import Annotated, Self

from msgspec import Struct
from msgspec.structs import replace

from tillwright.values.fields import Amounts, Count, Instant, Limits, Link, Name, Quantity, Record, Sku
from tillwright.values.places import Place


class Sale(Record, frozen=True):
    prices: Amounts
    starts_at: Instant | None = None
    ends_at: Instant | None = None


class Tier(Record, frozen=True):
    min_quantity: Quantity
    prices: Amounts


class Sellable(Record, frozen=True, kw_only=True):
    """The side of a variant that pricing sees."""

    sku: Sku
    prices: Amounts = {}
    options: Annotated[dict[Name, Name], Limits(max_length=20)] = {}
    image: Link | None = None
    compare_at: Amounts = {}  # a former price, shown struck through
    sale: Sale | None = None
    tiers: Annotated[tuple[Tier, ...], Limits(max_length=100)] = ()
    group_prices: Annotated[dict[Name, Amounts], Limits(max_length=100)] = {}
    tax_class: Name = "standard"
    requires_shipping: bool = True
    weight_grams: Count = 0
    gift_card: bool = False  # worth its price, so that nothing lowers that or taxes it

    def at_price(self, currency: str, price: int) -> Self:
        """As staff have priced it for one order."""
        return replace(self, prices={currency: price}, compare_at={}, sale=None, tiers=(), group_prices={})


class Item(Struct, frozen=True):
    variant: Sellable
    quantity: int
    title: str
    collections: tuple[str, ...] = ()
    image: str | None = None


class Basket(Struct, frozen=True, kw_only=True):
    """Each item has a SKU of its own and a price in the currency."""

    currency: str
    items: tuple[Item, ...]
    destination: Place
    at: datetime
    customer_group: str | None = None
    tax_exempt: bool = False
    metadata: dict[str, str] = {}
