"""The rules a basket is priced by."""

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol

from msgspec import Struct

from tillwright.values.fields import Amounts, Code, Count, Instant, Limits, Name, Percent, Quantity, Record, Sku, Slug
from tillwright.values.places import Place

Skus = Annotated[frozenset[Sku], Limits(max_length=20_000)]
Collections = Annotated[frozenset[Slug], Limits(max_length=1_000)]


class Offer(Record, frozen=True, kw_only=True):
    """The side of a promotion that pricing sees."""

    name: Name
    applies_to: Literal["line", "cart", "shipping"] = "cart"
    percent: Percent | None = None
    amounts: Amounts = {}  # on lines, for each unit
    buy: Quantity | None = None
    get: Quantity | None = None
    get_skus: Skus = frozenset()  # the free units come from these, if not from what is bought
    get_collections: Collections = frozenset()
    combines: bool = False
    priority: Annotated[int, Limits(ge=-1_000_000, le=1_000_000)] = 0  # higher runs first
    skus: Skus = frozenset()
    collections: Collections = frozenset()
    exclude_sale_items: bool = False
    minimum: Amounts = {}
    starts_at: Instant | None = None
    ends_at: Instant | None = None
    customer_groups: Annotated[frozenset[Name], Limits(max_length=100)] = frozenset()


class WeightBand(Record, frozen=True):
    up_to_grams: Count
    prices: Amounts


class ValueBand(Record, frozen=True):
    at_least: Amounts
    prices: Amounts


class ShippingTariff(Record, frozen=True, kw_only=True):
    """The side of a shipping method that pricing sees."""

    code: Code
    name: Name
    prices: Amounts = {}
    by_weight: Annotated[tuple[WeightBand, ...], Limits(max_length=500)] = ()
    by_value: Annotated[tuple[ValueBand, ...], Limits(max_length=500)] = ()
    free_over: Amounts = {}
    tax_class: Name | None = None

    def base_price(self, currency: str, grams: int) -> int | None:
        """None where the method cannot carry this weight or be paid in this currency."""
        if self.by_weight:
            fitting = [band for band in self.by_weight if grams <= band.up_to_grams and currency in band.prices]
            return min(fitting, key=lambda band: band.up_to_grams).prices[currency] if fitting else None
        from_zero = (band.prices.get(currency) for band in self.by_value if band.at_least.get(currency) == 0)
        return next(from_zero, self.prices.get(currency))


class Rate(Struct, frozen=True):
    id: str
    name: str
    percent: str
    compound: bool = False  # charged on the price plus all simple rates and earlier compound ones
    on_shipping: bool = True


class TaxProvider(Protocol):
    def rates(self, destination: Place, tax_class: str) -> Sequence[Rate]: ...


class Rules(Struct, frozen=True, kw_only=True):
    tax: TaxProvider
    home: Place
    offers: dict[str, Offer] = {}  # by promotion id, which sorts by age
    codes: dict[str, str] = {}  # promotion id: the code the shopper gave
    shipping: ShippingTariff | None = None
    prices_include_tax: bool = False
    tax_rounding: Literal["rate", "line"] = "rate"
    constant_net: bool = False
