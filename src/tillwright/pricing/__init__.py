"""From a basket and rules to a quote. Pure: no database, clock or I/O."""

from tillwright.pricing.basket import Basket, Item, Sale, Sellable, Tier
from tillwright.pricing.discounts import cart_discounts, line_discounts
from tillwright.pricing.line_prices import line_prices, shelf_price
from tillwright.pricing.pipeline import STAGES, Stage, price
from tillwright.pricing.quote import Adjustment, Quote, QuoteLine, ShippingCharge, Totals
from tillwright.pricing.rules import Offer, Rate, Rules, ShippingTariff, TaxProvider, ValueBand, WeightBand
from tillwright.pricing.shipping import shipping
from tillwright.pricing.tax import tax
from tillwright.values.places import Area, Place

__all__ = [
    "STAGES",
    "Adjustment",
    "Area",
    "Basket",
    "Item",
    "Offer",
    "Place",
    "Quote",
    "QuoteLine",
    "Rate",
    "Rules",
    "Sale",
    "Sellable",
    "ShippingCharge",
    "ShippingTariff",
    "Stage",
    "TaxProvider",
    "Tier",
    "Totals",
    "ValueBand",
    "WeightBand",
    "cart_discounts",
    "line_discounts",
    "line_prices",
    "price",
    "shelf_price",
    "shipping",
    "tax",
]
