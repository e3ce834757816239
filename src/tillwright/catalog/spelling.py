"""Gives the names on a product, and the SKUs and collections that a rule names, the spelling that the shop has."""

from collections.abc import Collection

from msgspec.structs import replace
from sqlalchemy import bindparam, func, select

from tillwright.catalog import search, stored_products
from tillwright.catalog.tables import collections as collection_rows
from tillwright.catalog.tables import product_terms, variants
from tillwright.catalog.types import Product, Variant
from tillwright.errors import InvalidInput
from tillwright.profile import names
from tillwright.runtime.db import Tx

_COMMON = 2_000  # products with a word, past which counting them tells no more
_SLUGS = select(collection_rows.c.slug).order_by(collection_rows.c.slug.desc())
_with_word = select(product_terms.c.product_id).where(product_terms.c.term == bindparam("word"))
_COUNT_WITH_WORD = select(func.count()).select_from(_with_word.limit(_COMMON).subquery())
_SKUS_WITH_WORD = select(variants.c.sku).where(variants.c.product_id.in_(_with_word))


class Slugs:
    """The shop's collections, found in any letter case."""

    def __init__(self, tx: Tx) -> None:
        slugs = tx.scalars(_SLUGS)
        self._exact, self._folded = set(slugs), {slug.casefold(): slug for slug in reversed(slugs)}

    def find(self, typed: str) -> str | None:
        return typed if typed in self._exact else self._folded.get(typed.casefold())

    def admit(self, typed: str) -> str:
        return self.find(typed) or self._folded.setdefault(typed.casefold(), typed)


def of_product(tx: Tx, product: Product, before: Product | None) -> Product:
    """Only the names that have changed are looked up."""
    if not set(product.collections) <= set(before.collections if before else ()):
        product = replace(product, collections=tuple(map(Slugs(tx).admit, product.collections)))
    classes, groups = names.Names(tx, names.TAX_CLASS), names.Names(tx, names.CUSTOMER_GROUP)
    stored = {variant.sku: variant for variant in before.variants} if before else {}
    spelled = tuple(v if v == stored.get(v.sku) else _of_variant(v, classes, groups) for v in product.variants)
    classes.save(tx)
    groups.save(tx)
    return replace(product, variants=spelled)


def _of_variant(variant: Variant, classes: names.Names, groups: names.Names) -> Variant:
    prices = {groups.choose(group, "group_prices"): amounts for group, amounts in variant.group_prices.items()}
    if len(prices) < len(variant.group_prices):
        raise InvalidInput(f"{variant.sku} has two prices for one customer group.", field="group_prices")
    return replace(variant, tax_class=classes.choose(variant.tax_class, "tax_class"), group_prices=prices)


def collections(tx: Tx, typed: Collection[str], field: str) -> set[str]:
    slugs, found = Slugs(tx), set()
    for given in sorted(typed):
        if not (slug := slugs.find(given)):
            raise InvalidInput(f"There is no collection {given!r}.", code="unknown_collection", field=field)
        found.add(slug)
    return found


def skus(tx: Tx, typed: Collection[str], field: str) -> set[str]:
    exact = set(stored_products.owners(tx, typed))
    return exact | {_in_another_case(tx, sku, field) for sku in sorted(set(typed) - exact)}


def _in_another_case(tx: Tx, typed: str, field: str) -> str:
    """Looks among the products that have its rarest word, which the search index holds without case."""
    rarest = min(search.words(typed), key=lambda word: tx.scalar(_COUNT_WITH_WORD, word=word), default="")
    found = sorted(sku for sku in tx.scalars(_SKUS_WITH_WORD, word=rarest) if sku.casefold() == typed.casefold())
    if len(found) != 1:
        advice = f" Write one of: {', '.join(found)}." if found else ""
        raise InvalidInput(f"There is no SKU {typed!r}.{advice}", code="unknown_sku", field=field)
    return str(found[0])
