"""The catalog's pages."""

import hashlib
from typing import Any
from urllib.parse import quote, urlencode

from litestar import Response

from tillwright.catalog.browse import ShownProduct
from tillwright.catalog.types import Collection, Image
from tillwright.errors import InvalidInput, Refusal
from tillwright.gift_cards.types import Gift
from tillwright.runtime.paging import Page
from tillwright.runtime.validation import checked
from tillwright.web.storefront import forms, variants
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper

_GIFT_FIELDS = ("gift.email", "gift.name", "gift.message")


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
        address = f"{page}?{chosen}{'' if form.get('image') else '#options'}"
        has_recipient = any(form.get(name) for name in _GIFT_FIELDS)  # which does not belong in an address
        return shopper.back_to(address, form) if has_recipient else shopper.visit.redirect(address)
    again, gift = f"{page}?{urlencode({'variant': sku[:255]})}", _gift(form)
    if form.errors:
        return shopper.back_to(again, form)
    try:
        quantity = forms.whole_number(typed, 1)
        # A page restored by the Back button keeps its key, and another quantity from it is a new request.
        key = hashlib.sha256(f"{shopper.visit.once} {quantity} {sku} {gift}".encode()).hexdigest()
        cart = shopper.shop.carts.add_line(
            shopper.require_cart().id, sku, quantity, gift=gift, idempotency_key=key, customer_id=shopper.customer_id
        )
    except Refusal as refusal:
        form.refuse(refusal, "quantity")
        return shopper.back_to(again, form)
    shopper.keep(cart)
    added = next((f"Added {line.title} to your cart." for line in cart.lines if line.sku == sku), None)
    return shopper.visit.redirect("/cart", added)


def _gift(form: Form) -> Gift | None:
    """Whom a gift card is for. Only a gift card's page has these fields."""
    if not form.values.keys() & _GIFT_FIELDS:
        return None
    email, name, message = (form.get(field).replace("\r\n", "\n") or None for field in _GIFT_FIELDS)
    if email:
        form.check_email("gift.email")
    try:
        return checked({"email": email, "name": name, "message": message}, Gift)
    except InvalidInput as refusal:
        form.refuse(refusal, f"gift.{refusal.field}")
        return None


def _find(shopper: Shopper, **filters: Any) -> Page[ShownProduct]:
    return shopper.shop.store.products(currency=shopper.currency, customer_id=shopper.customer_id, **filters)


def _tiles(shopper: Shopper, shown: list[Collection]) -> list[tuple[Collection, str | None]]:
    """Each collection with the picture of its first product."""
    firsts = (shopper.shop.store.products(collection=each.slug, limit=1).items for each in shown)
    pictures = (first[0].images[0].url if first and first[0].images else None for first in firsts)
    return list(zip(shown, pictures, strict=True))
