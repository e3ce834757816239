"""The catalog's pages."""

import hashlib
from typing import Any
from urllib.parse import quote, urlencode

from litestar import Response

from tillwright.catalog.browse import ShownProduct
from tillwright.catalog.types import Collection, Image
from tillwright.errors import Refusal
from tillwright.runtime.paging import Page
from tillwright.web.storefront import forms, variants
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper


def home(shopper: Shopper) -> Response[Any]:
    featured = shopper.shop.store.collections(limit=4).items
    return shopper.render("home.html", products=_find(shopper, limit=12), tiles=_tiles(shopper, featured))


def collections(shopper: Shopper) -> Response[Any]:
    page = shopper.shop.store.collections(limit=12, cursor=shopper.visit.query("after") or None)
    return shopper.render("collections.html", page=page, tiles=_tiles(shopper, page.items))


def collection(shopper: Shopper) -> Response[Any]:
    return products(shopper, shopper.shop.collections.get(shopper.visit.path("slug")))


def products(shopper: Shopper, within: Collection | None = None) -> Response[Any]:
    q, after = " ".join(shopper.visit.query("q").split())[:255], shopper.visit.query("after")
    found = _find(shopper, q=q, collection=within.slug if within else None, cursor=after or None)
    return shopper.render("products.html", products=found, collection=within, q=q, after=after)


def product(shopper: Shopper) -> Response[Any]:
    visit = shopper.visit
    form = shopper.returned_form() or Form({"quantity": visit.query("quantity") or "1"})
    shown = shopper.shop.store.product(visit.path("slug"), currency=shopper.currency, customer_id=shopper.customer_id)
    variant = variants.chosen(shown.variants, visit.query("variant"))
    images = {image.url: image for image in shown.images}
    if variant and variant.image:
        images.setdefault(variant.image, Image(variant.image))
    numbered = {str(number): image for number, image in enumerate(images.values(), 1)}
    image = numbered.get(visit.query("image"))
    if variant and image:
        variant = variants.pictured(shown.variants, variant, image.url)
    return shopper.render(
        "product.html",
        form.status,
        form=form,
        product=shown,
        variant=variant,
        options=variants.choices(shown.variants, variant) if variant else {},
        images=numbered,
        image=image or images.get((variant and variant.image) or "") or numbered.get("1"),
    )


def add_to_cart(shopper: Shopper) -> Response[Any]:
    """Options and pictures are buttons of the same form, so that choosing one keeps the quantity."""
    form, page = Form.posted(shopper.visit), f"/products/{quote(shopper.visit.path('slug'))}"
    sku, typed = form.get("choose") or form.get("sku"), form.get("quantity")[:20]
    if form.get("choose") or form.get("image"):
        query = {"variant": sku, "image": form.get("image"), "quantity": "" if typed == "1" else typed}
        chosen = urlencode({name: text[:255] for name, text in query.items() if text})
        return shopper.visit.redirect(f"{page}?{chosen}{'' if form.get('image') else '#options'}")
    try:
        quantity = forms.whole_number(typed, 1)
        # A page restored by the Back button keeps its key, and another quantity from it is a new request.
        key = hashlib.sha256(f"{shopper.visit.once} {quantity} {sku}".encode()).hexdigest()
        cart_id = shopper.require_cart().id
        cart = shopper.shop.carts.add_line(cart_id, sku, quantity, idempotency_key=key, customer_id=shopper.customer_id)
    except Refusal as refusal:
        form.refuse(refusal, "quantity")
        return shopper.back_to(f"{page}?{urlencode({'variant': sku[:255]})}", form)
    shopper.keep(cart)
    added = next((f"Added {line.title} to your cart." for line in cart.lines if line.sku == sku), None)
    return shopper.visit.redirect("/cart", added)


def _find(shopper: Shopper, **filters: Any) -> Page[ShownProduct]:
    return shopper.shop.store.products(currency=shopper.currency, customer_id=shopper.customer_id, **filters)


def _tiles(shopper: Shopper, shown: list[Collection]) -> list[tuple[Collection, str | None]]:
    """Each collection with the picture of its first product."""
    firsts = (shopper.shop.store.products(collection=each.slug, limit=1).items for each in shown)
    pictures = (first[0].images[0].url if first and first[0].images else None for first in firsts)
    return list(zip(shown, pictures, strict=True))
