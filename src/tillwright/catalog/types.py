from typing import Annotated

from tillwright.pricing import Sellable
from tillwright.values.fields import Code, Label, Limits, Link, Name, Quantity, Record, SignedCount, Slug


class Variant(Sellable, frozen=True, kw_only=True):
    track_inventory: bool = True
    backorder: bool = False
    max_per_order: Quantity | None = None
    barcode: Label | None = None
    active: bool = True


class NewVariant(Variant, frozen=True, kw_only=True):
    stock: Annotated[dict[Code, SignedCount], Limits(max_length=1_000)] = {}  # on hand, by location


class Image(Record, frozen=True):
    url: Link
    alt: Annotated[str, Limits(max_length=1_000)] = ""


class ProductDetails(Record, frozen=True, kw_only=True):
    title: Name
    description: Annotated[str, Limits(max_length=200_000)] = ""  # HTML, made safe when it is saved
    images: Annotated[tuple[Image, ...], Limits(max_length=250)] = ()
    collections: Annotated[tuple[Slug, ...], Limits(max_length=250)] = ()
    tags: Annotated[tuple[Name, ...], Limits(max_length=250)] = ()
    vendor: Label = ""
    active: bool = True


class NewProduct(ProductDetails, frozen=True, kw_only=True):
    slug: Slug | None = None  # made from the title if left out
    variants: Annotated[tuple[NewVariant, ...], Limits(min_length=1, max_length=2_048)]


class Product(ProductDetails, frozen=True, kw_only=True):
    id: str
    slug: Slug
    variants: tuple[Variant, ...]


class Collection(Record, frozen=True):
    slug: Slug
    title: Name
    description: Annotated[str, Limits(max_length=5_000)] = ""
