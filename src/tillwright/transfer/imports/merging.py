"""Lays what a file says over what the shop has."""

from typing import Any

from msgspec.structs import replace

from tillwright.catalog.stored_products import as_sold
from tillwright.catalog.types import Product, Variant
from tillwright.profile.names import STANDARD, UNTAXED
from tillwright.transfer import price_list
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft


def merged(draft: ProductDraft, existing: Product | None) -> Product:
    """Variants that the file leaves out stay as they are."""
    variants = {variant.sku: variant for variant in existing.variants} if existing else {}
    for given in draft.variants:
        variants[given.sku] = as_sold(_variant(given, variants.get(given.sku)))
    fields: dict[str, Any] = draft.fields | {"variants": tuple(variants.values())}
    if draft.collections is not None:
        kept = existing.collections if existing and draft.keeps_collections else ()
        fields["collections"] = tuple(dict.fromkeys((*kept, *draft.collections)))
    if existing is None:
        return Product(id=draft.id, slug=draft.slug or "", **fields)
    return replace(existing, **_differing(fields, existing))


def _variant(draft: VariantDraft, old: Variant | None) -> Variant:
    fields = dict(draft.fields)
    before = price_list.flatten(old) if old else {}
    if old is None or any(before.get(key) != amount for key, amount in draft.prices.items()):
        fields |= price_list.as_fields(before | draft.prices)
        if bool(fields["prices"]) != bool(old is None or old.prices):  # it has lost its last price, or got its first
            fields.setdefault("active", bool(fields["prices"]))
        if fields["sale"] and old and old.sale:
            fields["sale"] = replace(old.sale, prices=fields["sale"].prices)
    if draft.sale_dates and (sale := fields.get("sale", old and old.sale)):
        fields["sale"] = replace(sale, **draft.sale_dates)
    if old is None:
        if "options" not in fields:
            fields["options"] = {f"Option {n}": value for n, value in enumerate(draft.choices, 1)}
        return Variant(sku=draft.sku, **fields)
    if draft.taxable and old.tax_class == UNTAXED:
        fields.setdefault("tax_class", STANDARD)
    return replace(old, **_differing(fields, old))


def _differing(fields: dict[str, Any], old: Product | Variant) -> dict[str, Any]:
    """Cells are read without the spaces around them, which is no reason to change what is stored."""
    stored = ((name, getattr(old, name)) for name in fields)
    return {
        name: fields[name] for name, was in stored if not isinstance(was, str) or was.strip() != (fields[name] or "")
    }
