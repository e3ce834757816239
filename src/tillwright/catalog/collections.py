"""Named groups of products. A product lists the collections it is in."""

from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, select

from tillwright.catalog import search, spelling, stored_products
from tillwright.catalog.tables import collections
from tillwright.catalog.types import Collection
from tillwright.errors import Conflict, NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf

_slug = collections.c.slug
_PAGE = select(collections).where(_slug > bindparam("after")).order_by(_slug).limit(bindparam("size"))


def create(ctx: Context, collection: Collection) -> Collection:
    """Adds a collection. Naming a new one on a product adds it too."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        if taken := spelling.Slugs(tx).find(collection.slug):
            raise Conflict(f"There is already a collection {taken!r}.", code="already_exists")
        tx.insert(collections, **asdict(collection))
        events.record(tx, "collection.created", collection.slug)
    return collection


def get(ctx: Context, slug: str) -> Collection:
    """One collection."""
    with ctx.read() as tx:
        return _require(tx, slug)


def list_collections(ctx: Context, *, limit: Limit = 250, cursor: Cursor = None) -> Page[Collection]:
    """Collections, by slug."""

    def build(rows: Sequence[Row]) -> list[Collection]:
        return [Collection(*row) for row in rows]

    with ctx.read() as tx:
        return page_of(tx.all(_PAGE, after=cursor or "", size=limit + 1), limit, "slug", build)


def update(ctx: Context, slug: str, changes: Annotated[Changes, PatchOf(Collection, ("slug",))]) -> Collection:
    """Changes a collection's title or description."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        collection = replace(_require(tx, slug), **changes)
        tx.update(collections, slug, title=collection.title, description=collection.description)
        events.record(tx, "collection.updated", slug)
    return collection


def delete(ctx: Context, slug: str) -> None:
    """Removes a collection. Its products stay."""
    while True:  # a batch at a time, so shoppers are not kept waiting
        with ctx.write() as tx:
            stored_products.lock_catalog(tx)
            _require(tx, slug)
            members = stored_products.with_variants(tx, search.find(tx, None, slug, active=None, after=None, size=200))
            stored_products.save(
                tx, [replace(p, collections=tuple(c for c in p.collections if c != slug)) for p in members]
            )
            if not members:
                tx.delete(collections, slug)
                events.record(tx, "collection.deleted", slug)
                return


def _require(tx: Tx, slug: str) -> Collection:
    row = tx.get(collections, slug)
    if row is None:
        raise NotFound("There is no such collection.")
    return Collection(*row)
