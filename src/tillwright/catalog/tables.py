from sqlalchemy import Boolean, ForeignKey, Integer, LargeBinary, Table, Text

from tillwright.catalog.types import Image, Variant
from tillwright.runtime.db.schema import Json, Key, column, metadata, present

WITHDRAWN = "active IS FALSE"  # a query reaches its index only by these words

products = Table(
    "products",
    metadata,
    column("id", Key, primary_key=True),
    column("slug", Key, unique=True),
    column("title", Text),
    column("active", Boolean),
    column("image", Text, nullable=True),  # the first of `images`, so carts need not read them all
    column("collections", Json(tuple[str, ...])),
    column("vendor", Text),
    column("tags", Json(tuple[str, ...])),
    column("images", Json(tuple[Image, ...])),
    column("description", Text),
    present("products", "id", where=WITHDRAWN),
)

variants = Table(
    "variants",
    metadata,
    column("sku", Key, primary_key=True),
    column("product_id", Key, ForeignKey("products.id"), index=True),
    column("position", Integer),
    column("spec", Json(Variant)),
)

# What a free SKU last named, to tell the same product made again from a different one.
deleted_variants = Table(
    "deleted_variants",
    metadata,
    column("sku", Key, primary_key=True),
    column("product_id", Key),
    column("title", Text),
    column("options", Json(dict[str, str])),
)

# How products are found: by the words that describe them, and by `:<collection slug>`.
product_terms = Table(
    "product_terms",
    metadata,
    column("term", Key, primary_key=True),
    column("product_id", Key, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

collections = Table(
    "collections",
    metadata,
    column("slug", Key, primary_key=True),
    column("title", Text),
    column("description", Text),
)

# Uploads live in the database, so every node has them and one backup covers the whole shop.
media = Table(
    "media",
    metadata,
    column("name", Key, primary_key=True),
    column("content_type", Text),
    column("content", LargeBinary),
)
