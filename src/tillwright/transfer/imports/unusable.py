"""Turns what a product could not be saved with, because it would never apply, into findings."""

from datetime import datetime
from types import MappingProxyType

from tillwright.catalog.types import Product
from tillwright.catalog.usable import newly_unusable
from tillwright.transfer.imports.drafts import ProductDraft
from tillwright.transfer.imports.sheet import Sheet, words_of
from tillwright.transfer.price_list import PriceKey

_KINDS = MappingProxyType(
    {"sale": "sale price", "tiers": "tier", "group_prices": "group", "compare_at": "compare at price"}
)


def leave_out_unusable(
    sheet: Sheet, draft: ProductDraft, product: Product, existing: Product | None, now: datetime
) -> bool:
    """`product` is the draft laid over `existing`. Returns whether anything was found, and so may have changed."""
    found = list(newly_unusable(product, existing, now))
    rows = {variant.sku: variant for variant in draft.variants} if found else {}
    for sku, (field, reason, about) in found:
        given = rows[sku]
        if field == "options":
            given.fields["active"] = False
            sheet.mention(given.row, None, f"{reason} It is inactive.")
        elif (key := PriceKey(_KINDS[field], str(about[0]), about[1])) not in given.prices:
            sheet.mention(given.row, "price", f"{reason} The file does not give it, so it is left alone.")
        elif given.prices[key] is not None:
            given.prices[key] = None
            sheet.mention(given.row, _column(sheet, key), f"{reason} It was left out.")
    return bool(found)


def _column(sheet: Sheet, key: PriceKey) -> str:
    """A header need not name the shop's own currency."""
    named = words_of(key.header)
    return named if named in sheet.columns else named.rpartition(" ")[0]
