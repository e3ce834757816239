"""What makes a cart a draft: the prices, discount and custom lines that staff have set."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from tillwright.catalog.shelf import Shelved
from tillwright.catalog.types import Variant
from tillwright.pricing import Offer
from tillwright.shipping import ShippingMethod

DISCOUNT_RULE = "staff_discount"


class CustomLine(Struct, frozen=True):
    """Something that is not in the catalog."""

    title: str
    requires_shipping: bool
    tax_class: str


class StaffTerms(Struct, frozen=True, omit_defaults=True):
    customer_id: str | None = None
    prices: dict[str, int] = {}  # by SKU
    custom: dict[str, CustomLine] = {}  # by a SKU made up for each
    discount: Offer | None = None
    shipping_price: tuple[str, int] | None = None  # for the method of that code

    def shelved(self, catalog: Mapping[str, Shelved], currency: str) -> dict[str, Shelved]:
        """The goods as this draft sells them. Staff are not bound by a limit for each order."""
        found = dict(catalog)
        for sku, line in self.custom.items():
            made = Variant(
                sku=sku, track_inventory=False, requires_shipping=line.requires_shipping, tax_class=line.tax_class
            )
            found[sku] = Shelved(made, "", "", line.title, None, (), True, {}, 0)
        for sku, each in found.items():
            variant = each.variant.at_price(currency, self.prices[sku]) if sku in self.prices else each.variant
            found[sku] = replace(each, variant=replace(variant, max_per_order=None))
        return found

    def method(self, method: ShippingMethod, currency: str) -> ShippingMethod:
        if self.shipping_price is None or self.shipping_price[0] != method.code:
            return method
        return replace(method, prices={currency: self.shipping_price[1]}, by_weight=(), by_value=(), free_over={})
