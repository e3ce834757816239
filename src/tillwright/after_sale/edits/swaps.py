"""A unit swapped for another variant of its product, at the same list price, keeps its worth."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from tillwright.catalog.shelf import Shelved
from tillwright.inventory import reuse
from tillwright.orders.history import History
from tillwright.orders.records import CreditLine
from tillwright.orders.snapshot import Line
from tillwright.pricing import Adjustment, Quote, QuoteLine
from tillwright.runtime.db import Tx
from tillwright.values.money import split, worth


class Swapped(Struct, frozen=True):
    line: Line  # that the removed units were on
    credited_before: int
    quantity: int
    new: Shelved


def reused(tx: Tx, history: History, on_sale: Mapping[str, Shelved]) -> set[str]:
    """The order's SKUs that have since passed to other products."""
    changed = (line for line in history.lines.values() if line.sku in on_sale and on_sale[line.sku].sku_reuses)
    return {line.sku for line in changed if reuse.reused_since(tx, line.sku, history.added_at(line))}


def find(
    history: History, removed: Sequence[CreditLine], added: Counter[str], on_sale: Mapping[str, Shelved], gone: set[str]
) -> list[Swapped]:
    """Lowers `added` by what it finds."""
    by_title: dict[str, list[str]] = {}
    for sku in added:
        by_title.setdefault(on_sale[sku].title, []).append(sku)
    found = []
    for credited in removed:
        line, before = history.lines[credited.line], credited.credited_before
        for each in credited.units:
            old, left = None if each.sku in gone else on_sale.get(each.sku), each.quantity
            for sku in by_title.get(old.title if old else line.title, ()):
                if left and added[sku] and sku != each.sku and is_like(history, line, old, on_sale[sku]):
                    quantity = min(left, added[sku])
                    found.append(Swapped(line, before + each.quantity - left, quantity, on_sale[sku]))
                    added[sku] -= quantity
                    left -= quantity
            before += each.quantity
    return found


def is_like(history: History, line: Line, old: Shelved | None, new: Shelved) -> bool:
    """Whether `new` is of the same product, and costs what `old` does today or did on the order."""
    price = new.variant.prices.get(history.currency)
    fair = (line.unit_price, old.variant.prices.get(history.currency) if old else None)
    is_same_product = old.product_id == new.product_id if old else line.title == new.title
    return is_same_product and price is not None and price in fair and new.variant.tax_class == line.tax_class


def quote(history: History, swap: Swapped) -> Quote:
    """The new units, at the price, discount and tax that the removed ones are credited at."""
    old, variant, sku = swap.line, swap.new.variant, swap.new.variant.sku
    original = history.quotes[old.revision]
    total, tax = (worth(cost, old.quantity, swap.credited_before, swap.quantity) for cost in (old.total, old.tax))
    subtotal = old.unit_price * swap.quantity
    line = QuoteLine(
        sku=sku,
        title=swap.new.title,
        options=variant.options,
        image=variant.image or swap.new.image,
        quantity=swap.quantity,
        unit_price=old.unit_price,
        price_rule=old.price_rule,
        on_sale=old.on_sale,
        tax_class=old.tax_class,
        requires_shipping=variant.requires_shipping,
        subtotal=subtotal,
        discount=0,
        tax=0,
        total=subtotal,
    )
    kept = Quote(original.currency, original.prices_include_tax).with_lines((line,))
    if off := total - (0 if original.prices_include_tax else tax) - subtotal:
        label = "Discount carried over"
        kept = kept.adjusted(
            Adjustment(stage="edit", rule="swap", label=label, scope="line", amount=off, shares={sku: off})
        )
    for rate in _taxes(original, old, sku, total - tax, tax):
        kept = kept.adjusted(rate)
    return kept


def _taxes(original: Quote, old: Line, sku: str, net: int, tax: int) -> Iterator[Adjustment]:
    rates = {str(n): a for n, a in enumerate(original.adjustments) if a.scope == "tax" and old.id in a.shares}
    shares = split(tax, {key: rate.shares[old.id] for key, rate in rates.items()})
    old_net, old_earlier, earlier = old.total - old.tax, 0, 0
    for key, rate in rates.items():
        # A quote does not say which rates compound, but its figures do.
        simple, compound = (
            abs(Decimal(rate.percent or 0) * (old_net + n) / 100 - rate.shares[old.id]) for n in (0, old_earlier)
        )
        taxable = net + earlier * (compound < simple)
        yield replace(rate, amount=shares[key], shares={sku: shares[key]}, shipping_share=0, taxable=taxable)
        old_earlier, earlier = old_earlier + rate.shares[old.id], earlier + shares[key]
