"""The benchmark's usual items, then filler with the variety of words and variants that a real catalog has."""

import random
from collections.abc import Iterator
from itertools import count, islice

from benchmarks.catalog import STANDARD_ITEMS
from tillwright import Shop
from tillwright.catalog import search, stored_products
from tillwright.catalog.types import Product, Variant
from tillwright.inventory import levels, locations
from tillwright.values.ids import new_id

_STYLES = ("Plain", "Ribbed", "Striped", "Classic", "Tall", "Small", "Heavy", "Folding", "Rustic", "Speckled")
_MATERIALS = ("oak", "linen", "brass", "glass", "wool", "steel", "stoneware", "cotton", "cork", "walnut", "enamel")
_THINGS = ("mug", "bowl", "tray", "lamp", "stool", "hook", "vase", "basket", "jar", "frame", "shelf", "rug", "box")
_SIZES = ("S", "M", "L", "XL")
_BATCH = 500


def add_goods(shop: Shop, skus: int) -> None:
    goods = _goods(skus)
    while batch := list(islice(goods, _BATCH)):
        with shop.ctx.write() as tx:
            stored_products.lock_catalog(tx)
            stored_products.save(tx, [product for product, _ in batch])
            counts = {(v.sku, locations.MAIN): stock for product, stock in batch for v in product.variants}
            levels.set_on_hand(tx, counts, "Opening stock")


def _goods(skus: int) -> Iterator[tuple[Product, int]]:
    for item in STANDARD_ITEMS:
        variant = Variant(sku=item.sku, prices={"GBP": item.price})
        yield (
            Product(id=new_id("prod"), slug=search.slugify(item.title), title=item.title, variants=(variant,)),
            item.stock,
        )
    dice, left = random.Random(1), skus - len(STANDARD_ITEMS)
    for n in count():
        if not (sizes := _SIZES[: min(left, dice.randint(1, len(_SIZES)))]):
            return
        left -= len(sizes)
        material, thing, prices = dice.choice(_MATERIALS), dice.choice(_THINGS), {"GBP": dice.randrange(300, 20_000)}
        title = f"{dice.choice(_STYLES)} {material} {thing} {n}"
        product = Product(
            id=new_id("prod"),
            slug=search.slugify(title),
            title=title,
            description=f"<p>{f'A {thing} made of {material}, for every day. ' * 6}</p>",
            collections=(material, thing),
            variants=tuple(Variant(sku=f"FILL-{n:06}-{size}", prices=prices, options={"Size": size}) for size in sizes),
        )
        yield product, dice.randrange(200)
