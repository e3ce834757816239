"""Fills an empty shop from shop.toml."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from tillwright.shop import Shop


def read_sample() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "shop.toml").read_text("utf-8"))


def stock(shop: Shop, sample: dict[str, Any]) -> None:
    shop.locations.update("main", sample["main_location"])
    for group in ("locations", "tax_rates", "shipping_methods", "collections"):
        for record in sample[group]:
            getattr(shop, group).create(record)
    urls = _upload(shop, [image["url"] for product in sample["products"] for image in product["images"]])
    for product in sample["products"]:
        shop.products.create(_product(product, urls))
    for promotion in sample["promotions"]:
        shop.promotions.create(promotion)


def _upload(shop: Shop, names: list[str]) -> dict[str, str]:
    def upload(name: str) -> str:
        return shop.products.upload_image((files(__package__) / "images" / f"{name}.webp").read_bytes()).url

    with ThreadPoolExecutor(4) as pool:
        return dict(zip(names, pool.map(upload, names), strict=True))


def _product(product: dict[str, Any], urls: dict[str, str]) -> Any:
    shared = product.pop("every_variant", {})
    return product | {
        "images": [image | {"url": urls[image["url"]]} for image in product["images"]],
        "variants": [shared | variant | {"image": urls.get(variant.get("image"))} for variant in product["variants"]],
    }
