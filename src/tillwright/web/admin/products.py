"""Products, their variants and their collections."""

import re
from collections.abc import Iterable
from dataclasses import replace
from html import escape, unescape
from typing import Any

from tillwright.catalog.types import Product, Variant
from tillwright.errors import InvalidInput
from tillwright.inventory import levels
from tillwright.inventory.locations import MAIN
from tillwright.web.admin import names, wording
from tillwright.web.admin.blocks import Badge, Do, Go, Link, Right, Table, at
from tillwright.web.admin.fields import (
    Field,
    Group,
    Money,
    Part,
    Rows,
    Section,
    check,
    choice,
    commas,
    lines,
    listed,
    moment,
    needed,
    optional,
    prose,
    several,
    upload,
    whole,
)
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.list_pages import ListPages
from tillwright.web.admin.office import Office, Reply, action, everything, form_page, view
from tillwright.web.admin.submissions import Done

_PRODUCTS = Link("Products", "/admin/products")
_PRICE = Money("prices", "Price")
_PHOTOS = upload("photos", "Add images", "JPEG, PNG, WebP or GIF, up to 20 MB each")
_OPTIONS = Rows("options", "Options", [needed("name", "Option"), needed("value", "Value")], "Such as Size: Large", True)


def collection_names(office: Office) -> dict[str, str]:
    return {collection.slug: collection.title for collection in everything(office.shop.collections.list)}


def product_list(office: Office) -> Reply:
    parts = [
        optional("q", "Title, SKU, tag or vendor"),
        choice("collection", "Collection", {"": "Any"} | collection_names(office)),
        choice("active", "Status", {"": "Any", "yes": "Active", "no": "Draft"}),
    ]
    filters = Form(Section("", parts))
    wanted = office.filter(filters)
    wanted["active"] = {"yes": True, "no": False}.get(wanted["active"])
    found = office.shop.products.list(**wanted, cursor=office.cursor, limit=30)
    rows = [
        (
            Link(p.title, _page_of(p.id), p.vendor, p.images[0].url if p.images else ""),
            Badge("active" if p.active else "draft"),
            wording.counted(len(p.variants), "variant") if len(p.variants) > 1 else p.variants[0].sku,
            _price_range(office, p),
        )
        for p in found.items
    ]
    table = Table(["Product", "Status", "SKU", Right("Price")], rows, "No products found.", cursor=found.next_cursor)
    actions = [
        Go("Import", "/admin/imports"),
        Go("Set tax class", "/admin/products/tax-class"),
        Go("Add product", "/admin/products/new", "primary"),
    ]
    return office.page("Products", table, filters=filters, actions=actions)


def new_product(office: Office) -> Reply:
    def save(values: Values) -> Done:
        variant = _new_variant({part.name: values.pop(part.name) for part in selling.parts})
        images = _uploaded(office, values.pop("photos"))
        product: Any = values | {"images": images, "variants": [variant]}
        return Done(_page_of(office.shop.products.create(product).id), "Added the product.")

    selling = Section(
        "Price and stock", _new_variant_parts(office), f"{_tax_note(office)} You can add more variants afterward."
    )
    start = {"active": True, "requires_shipping": True, "track_inventory": True, "tax_class": "standard"}
    form = Form(_about(), Section("Images", [_PHOTOS]), selling, _filing(office), start=start, button="Add product")
    return office.form("New product", form, save, back=_PRODUCTS)


def edit_product(office: Office) -> Reply:
    product = office.shop.products.get(office.key)

    def save(changes: Values) -> Done:
        if "images" in changes:
            ordered = sorted(changes["images"], key=lambda image: not image["first"])
            changes["images"] = [{"url": image["url"], "alt": image["alt"]} for image in ordered]
        if added := _uploaded(office, changes.pop("photos", ())):
            changes["images"] = [*changes.get("images", product.images), *added]
        if changes.get("slug", product.slug) is None:
            raise InvalidInput("This is required.", field="slug")
        return Done(_page_of(office.shop.products.update(product.id, changes).id))

    image = [
        needed("url", "Image address", widget="image"),
        Field("alt", "What it shows"),
        check("first", "Show first"),
    ]
    form = Form(_about(), Section("Images", [_PHOTOS, Rows("images", "", image)]), _filing(office), record=product)
    with office.shop.ctx.read() as tx:
        stock = levels.available(tx, [variant.sku for variant in product.variants])
    rows = [
        (
            _variant_link(variant),
            office.prices(variant.prices) or "No price",
            sum(stock.get(variant.sku, {}).values()) if variant.track_inventory else "–",
        )
        for variant in product.variants
    ]
    add = [Go("Add variant", at("/admin/variants/new", id=product.id))]
    variants = Table(["Variant", Right("Price"), Right("Stock")], rows, title="Prices and stock", actions=add)
    actions = [
        Go("View in shop", f"/products/{product.slug.replace('%', '%25')}", reads=True),
        Do("Delete", at("/admin/products/delete", id=product.id), "danger", "Orders keep what they were sold as."),
    ]
    return office.form(product.title, form, save, side=[variants], back=_PRODUCTS, actions=actions)


def delete_product(office: Office) -> Reply:
    office.shop.products.delete(office.key)
    return Done("/admin/products", "Deleted the product.")


def new_variant(office: Office) -> Reply:
    product = office.shop.products.get(office.key)

    def save(values: Values) -> Done:
        office.shop.products.add_variant(product.id, _new_variant(values))
        return Done(_page_of(product.id), "Added the variant.")

    like = product.variants[-1]
    shared = ("prices", "options", "weight_grams", "tax_class", "requires_shipping", "track_inventory", "backorder")
    start = {name: getattr(like, name) for name in (*shared, "gift_card")}
    form = Form(Section("", _new_variant_parts(office), _tax_note(office)), start=start, button="Add variant")
    return office.form("New variant", form, save, back=Link(product.title, _page_of(product.id)))


def edit_variant(office: Office) -> Reply:
    variant = office.shop.skus.get(office.key)
    product = office.shop.products.get(variant.product_id)

    def save(changes: Values) -> Done:
        office.shop.skus.update(variant.sku, changes)
        return Done(at("/admin/variants/edit", id=variant.sku))

    images = {"": "The product's first"} | {i.url: i.alt or f"Image {n}" for n, i in enumerate(product.images, 1)}
    form = Form(
        Section("Price", [_PRICE, check("active", "For sale")], _tax_note(office)),
        _special_prices(office),
        Section("Details", [choice("image", "Image", images), *_handling(office), _OPTIONS]),
        record=variant,
    )
    stock = f"{variant.stock.available:,} available" if variant.track_inventory else "not counted"
    actions: list[Go | Do] = [Go(f"Stock: {stock}", at("/admin/stock/item", id=variant.sku), reads=True)]
    if len(product.variants) > 1:
        actions.append(Do("Delete", at("/admin/variants/delete", id=variant.sku), "danger", "Past orders keep it."))
    return office.form(variant.sku, form, save, back=Link(product.title, _page_of(product.id)), actions=actions)


def delete_variant(office: Office) -> Reply:
    product_id = office.shop.skus.get(office.key).product_id
    office.shop.skus.delete(office.key)
    return Done(_page_of(product_id), "Deleted the variant.")


def tax_class(office: Office) -> Reply:
    def save(values: Values) -> Done:
        changed = office.shop.skus.set_tax_class(**values)
        return Done("/admin/products", f"Changed the tax class of {wording.counted(changed, 'variant')}.")

    which = [
        choice("collection", "Collection", {"": "Any"} | collection_names(office)),
        choice("from_class", "Present tax class", {"": "Any"} | names.tax_classes(office)),
        lines("skus", "SKUs", "One on each line", blank=None),
    ]
    form = Form(
        Section("Which variants", which, "Those that match everything you give here."),
        Section("", [listed("tax_class", "New tax class", names.tax_classes(office), names.TAX_CLASSES)]),
        button="Set tax class",
    )
    return office.form("Set a tax class", form, save, back=_PRODUCTS)


def _page_of(product_id: str) -> str:
    return at("/admin/products/edit", id=product_id)


def _variant_link(variant: Variant) -> Link:
    note = " · ".join(
        filter(
            None,
            (
                variant.sku if variant.options else "",
                "Gift card" if variant.gift_card else "",
                "" if variant.active else "Not for sale",
            ),
        )
    )
    return Link(" / ".join(variant.options.values()) or variant.sku, at("/admin/variants/edit", id=variant.sku), note)


def _price_range(office: Office, product: Product) -> str:
    currency = office.profile.currency
    prices = sorted({variant.prices[currency] for variant in product.variants if currency in variant.prices})
    return " – ".join(office.money(price, currency) for price in prices[:1] + prices[1:][-1:]) or "No price"


def _handling(office: Office) -> list[Part]:
    return [
        whole("weight_grams", "Weight in grams", blank=0),
        names.tax_class_field(office),
        optional("barcode", "Barcode"),
        check("requires_shipping", "Needs shipping"),
        check("track_inventory", "Count its stock"),
        check("backorder", "Keep selling when out of stock"),
        check("gift_card", "It is a gift card", "Worth its price and sent by email, with no tax, stock or shipping"),
        whole("max_per_order", "Most in one order"),
    ]


def _new_variant_parts(office: Office) -> list[Part]:
    return [
        needed("sku", "SKU", "Your own code for it. It cannot be changed."),
        _PRICE,
        whole("stock", "Stock on hand", "At the main location", blank=0),
        *_handling(office),
        _OPTIONS,
    ]


def _special_prices(office: Office) -> Section:
    zone = office.profile.zone()
    sale: list[Part] = [
        Money("prices", "Sale price"),
        moment("starts_at", "Starts", zone),
        moment("ends_at", "Ends", zone),
    ]
    tier: list[Part] = [whole("min_quantity", "From quantity", required=True), Money("prices", "Each")]
    # It is blank in the row left empty, and required in any other.
    group = replace(
        choice("group", "Customer group", {"": ""} | names.customer_groups(office)),
        required=True,
        adding=names.CUSTOMER_GROUPS,
    )
    parts: list[Part] = [
        Money("compare_at", "Former price", "Shown struck through"),
        Group("sale", "Sale", sale),
        Rows("tiers", "Quantity prices", tier),
        Rows("group_prices", "Group prices", [group, Money("prices", "Each")], "", True),
    ]
    return Section("Sale, quantity and group prices", parts, folded=True)


def _tax_note(office: Office) -> str:
    return "Prices include tax." if office.profile.prices_include_tax else "Tax is added to prices at checkout."


def _as_html(text: str) -> str:
    if re.search(r"</\w+>|<br\s*/?>", text):
        return text
    return "".join(f"<p>{escape(part, quote=False)}</p>".replace("\n", "<br>") for part in re.split(r"\n\s*\n", text))


def _as_typed(html: str) -> str:
    """Bare paragraphs are edited as the plain text they came from. Anything richer stays HTML."""
    text = unescape(html.removeprefix("<p>").removesuffix("</p>").replace("</p><p>", "\n\n").replace("<br>", "\n"))
    return text if _as_html(text) == html and text != html else html


def _about() -> Section:
    description = prose("description", "Description", "Plain text or HTML", read=_as_html, show=_as_typed)
    return Section("", [needed("title", "Title"), Field("vendor", "Vendor"), description, check("active", "For sale")])


def _filing(office: Office) -> Section:
    parts = [
        several("collections", "Collections", choices=collection_names(office)),
        commas("tags", "Tags", "Separated by commas"),
        optional("slug", "Page address", "What follows /products/"),
    ]
    return Section("How it is found", parts)


def _new_variant(values: Values) -> Any:
    if not values["prices"]:
        raise InvalidInput("Give a price.", field="prices")
    return values | {"stock": {MAIN: values["stock"]}}


def _uploaded(office: Office, photos: Iterable[bytes]) -> list[Values]:
    return [{"url": office.shop.products.upload_image(photo).url} for photo in photos]


def _collection_form(office: Office, new: bool) -> list[Section]:
    address = [Field("slug", "Page address", "Made from the title if left empty")] if new else []
    return [Section("", [needed("title", "Title"), *address, prose("description", "Description")])]


_COLLECTIONS = ListPages(
    path="/admin/collections",
    title="Collections",
    noun="collection",
    group="collections",
    key="slug",
    name="title",
    lead="Put a product in a collection from the product's own page.",
    sections=_collection_form,
    heads=["Collection", "Description", ""],
    row=lambda office, c: (c.description[:120], Go("Products", at("/admin/products", collection=c.slug), reads=True)),
    deleting="Its products stay in the shop.",
)

ROUTES = (
    *view("/admin/products", product_list),
    *form_page("/admin/products/new", new_product, "heavy", files=True),
    *form_page("/admin/products/edit", edit_product, "heavy", files=True),
    *action("/admin/products/delete", delete_product),
    *form_page("/admin/products/tax-class", tax_class),
    *form_page("/admin/variants/new", new_variant),
    *form_page("/admin/variants/edit", edit_variant),
    *action("/admin/variants/delete", delete_variant),
    *_COLLECTIONS.routes(),
)
