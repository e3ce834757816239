"""Finds products by the beginnings of their words, ignoring case and accents."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from sqlalchemy import Select, bindparam, exists, func, literal_column, select, true

from tillwright.catalog.tables import WITHDRAWN, product_terms, products, variants
from tillwright.catalog.types import Product
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among, prefix_end
from tillwright.values.folding import without_case_or_accents

MAX_WORDS = 8
MAX_VARIANTS_ON_A_PAGE = 2_000
_owner = variants.c.product_id
_SIZES = select(_owner, func.count()).where(among(_owner, "ids")).group_by(_owner)
_COMMON = 2_000  # matches of a word, past which walking the products fills a page sooner than listing them
_COMMON_TOGETHER = 12_000  # higher, as common words may seldom meet, and then the walk would be of every product
_term = product_terms.c.term
_matches = select(_term).where(_term >= bindparam("start"), _term < bindparam("end")).limit(bindparam("cap"))
_COUNT_MATCHES = select(func.count()).select_from(_matches.subquery())
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    return [word[:40] for word in _WORD.findall(without_case_or_accents(text))]


def slugify(title: str) -> str:
    return "-".join(words(title.replace("'", "").replace("’", "")))[:200] or "item"


def _collection_term(slug: str) -> str:
    return f":{slug}"  # no word begins with a colon


def terms_of(product: Product) -> set[str]:
    described = [product.title, product.vendor, *product.tags]
    for variant in product.variants:
        described += [variant.sku, variant.barcode or "", *variant.options.values()]
    return {*words(" ".join(described)), *map(_collection_term, product.collections)}


def find(
    tx: Tx, q: str | None, collection: str | None, *, active: bool | None, after: str | None, size: int
) -> list[Row]:
    """Rows of `products`, oldest first."""
    prefixes = sorted(set(words(q or "")), key=len, reverse=True)[:MAX_WORDS]
    if q and q.strip() and not prefixes:
        return []
    cap = _COMMON if len(prefixes) == 1 else _COMMON_TOGETHER
    matches = {prefix: tx.scalar(_COUNT_MATCHES, start=prefix, end=prefix_end(prefix), cap=cap) for prefix in prefixes}
    prefixes.sort(key=matches.__getitem__)
    rare = bool(prefixes) and matches[prefixes[0]] < cap
    values: dict[str, Any] = {"after": after or "", "size": size}
    values["collection"] = collection and _collection_term(collection)
    for n, prefix in enumerate(prefixes):
        values |= {f"from_{n}": prefix, f"to_{n}": prefix_end(prefix)}
    if rare:
        values["ids"] = tx.scalars(_having_every_word(len(prefixes)), **values)
    return list(tx.all(_statement(len(prefixes), rare, bool(collection), active), **values))


def fitting(tx: Tx, rows: Sequence[Row], limit: int) -> int:
    """How many of these products a page can show. A page of very large ones ends early, and the next goes on."""
    sizes = dict(tx.all(_SIZES, ids=[row.id for row in rows[:limit]]))
    totals = accumulate(sizes.get(row.id, 0) for row in rows[:limit])
    return max(1, sum(total <= MAX_VARIANTS_ON_A_PAGE for total in totals))


def _begins(term: Any, n: int) -> tuple[Any, Any]:
    return term >= bindparam(f"from_{n}"), term < bindparam(f"to_{n}")


def _has_words(product_id: Any, numbers: range) -> list[Any]:
    return [exists().where(product_terms.c.product_id == product_id, *_begins(_term, n)) for n in numbers]


@cache
def _having_every_word(prefixes: int) -> Select[Any]:
    """A statement of its own, since joined to the products PostgreSQL would rather scan them."""
    rarest = product_terms.alias("rarest").c
    return select(rarest.product_id).where(*_begins(rarest.term, 0), *_has_words(rarest.product_id, range(1, prefixes)))


@cache
def _statement(prefixes: int, listed: bool, in_collection: bool, active: bool | None) -> Select[Any]:
    """With a rare word the matches are `listed` first. Common words are only tested, so the walk stops at a page."""
    query, key = select(products), products.c.id
    if in_collection:  # walks the collection's own index, which is already in order
        members = product_terms.alias("members")
        query, key = query.join(members, members.c.product_id == key), members.c.product_id
        query = query.where(members.c.term == bindparam("collection"))
    query = query.where(among(key, "ids")) if listed else query.where(*_has_words(key, range(prefixes)))
    if active is not None:
        query = query.where(products.c.active == true() if active else literal_column(WITHDRAWN))
    return query.where(key > bindparam("after")).order_by(key).limit(bindparam("size"))
