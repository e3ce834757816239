"""Prices what an edit adds: goods, and a new shipping method. No promotion is run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple, replace

from tillwright import pricing, profile, tax
from tillwright.after_sale.edits import delivery, swaps
from tillwright.after_sale.edits.delivery import Delivery
from tillwright.after_sale.edits.request import PricedUnits, Request
from tillwright.catalog import shelf
from tillwright.catalog.shelf import Shelved
from tillwright.customers import records as customers
from tillwright.errors import Conflict, InvalidInput, WrongState
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import CreditLine
from tillwright.orders.snapshot import RevisedTerms, line_id
from tillwright.pricing import Adjustment, Basket, Item, Quote, QuoteLine, Rules, Sellable, ShippingTariff, Totals
from tillwright.pricing.shipping import shipped_grams
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.money import worth


def terms_for(
    ctx: Context, tx: Tx, history: History, edit_id: str, request: Request, removed: Sequence[CreditLine], to: Delivery
) -> RevisedTerms:
    on_sale = shelf.look_up(tx, {each.sku for each in request.add} | {sku for _, _, sku in history.units()})
    basket, rules = _as_today(ctx, tx, history, to)
    for each in request.add:
        _check_for_sale(each, on_sale.get(each.sku), history.currency)
    at_list = units.count(each for each in request.add if each.unit_price is None)
    # An order keeps the meaning that its prices had, so a shop that has since changed theirs prices afresh.
    comparable = [
        c
        for c in removed
        if history.quotes[history.lines[c.line].revision].prices_include_tax == rules.prices_include_tax
    ]
    swapped = swaps.find(history, comparable, at_list, on_sale, swaps.reused(tx, history, on_sale))
    parts = [swaps.quote(history, swap) for swap in swapped]
    items = [_item(on_sale[sku], on_sale[sku].variant, quantity) for sku, quantity in (+at_list).items()]
    parts.append(pricing.price(replace(basket, items=tuple(items)), rules))
    for each in request.add:
        if each.unit_price is not None:
            variant = on_sale[each.sku].variant.at_price(history.currency, each.unit_price)
            parts.append(
                pricing.price(replace(basket, items=(_item(on_sale[each.sku], variant, each.quantity),)), rules)
            )

    goods = [*_kept(history, removed), *(line for part in parts for line in part.lines)]
    if to.method:
        parts.append(_shipping(to.method, request.shipping_price, goods, on_sale, basket, rules))
    elif not history.has_goods and any(line.requires_shipping for line in goods):
        message = "These goods need a shipping method."
        raise InvalidInput(message, code="shipping_method_required", field="shipping_method")
    kept_worth = {line_id(edit_id, n): swap.line.id for n, swap in enumerate(swapped, 1)}
    return RevisedTerms(_joined(edit_id, parts), to.pickup, to.place.country, to.place.region, kept_worth)


def _check_for_sale(added: PricedUnits, shelved: Shelved | None, currency: str) -> None:
    sku = added.sku
    if shelved is None:
        raise InvalidInput(f"There is no SKU {sku!r}.", code="unknown_sku", field="add", sku=sku)
    if not shelved.active or (added.unit_price is None and currency not in shelved.variant.prices):
        raise Conflict(f"{sku} is not for sale in {currency}.", code="not_for_sale", sku=sku)
    if shelved.variant.gift_card:
        raise Conflict("A gift card cannot be added to an order. Sell it in a new one.", code="not_for_sale", sku=sku)


def _as_today(ctx: Context, tx: Tx, history: History, to: Delivery) -> tuple[Basket, Rules]:
    shop = profile.current(tx)
    customer = customers.require(tx, history.customer_id) if history.customer_id else None
    basket = Basket(
        currency=history.currency,
        items=(),
        destination=to.place,
        at=tx.now,
        customer_group=customer.group_in_force if customer else None,
        tax_exempt=bool(customer and customer.is_exempt),
    )
    return basket, shop.pricing_rules(ctx.tax_provider or tax.rate_table(tx))


def _item(shelved: Shelved, variant: Sellable, quantity: int) -> Item:
    return Item(variant, quantity, shelved.title, shelved.collections, shelved.image)


def _kept(history: History, removed: Sequence[CreditLine]) -> Iterable[QuoteLine]:
    """What stays on the order, at its share of each line's price."""
    gone = units.by_line(history.within("canceled")) + Counter({each.line: each.quantity for each in removed})
    for line in history.lines.values():
        if (quantity := line.quantity - gone[line.id]) > 0:
            left = worth(line.left, line.quantity, 0, quantity)
            yield replace(line, quantity=quantity, subtotal=left, discount=0, tax=0, total=left)


def _shipping(
    method: ShippingTariff,
    staff_price: int | None,
    goods: Sequence[QuoteLine],
    on_sale: Mapping[str, Shelved],
    basket: Basket,
    rules: Rules,
) -> Quote:
    """The method's price for all the goods, and the tax on that price alone."""
    if not any(line.requires_shipping for line in goods):
        raise WrongState("Nothing on this order is left to send.")
    items = tuple(_item(on_sale[g.sku], on_sale[g.sku].variant, g.quantity) for g in goods if g.sku in on_sale)
    if method.base_price(basket.currency, shipped_grams(items)) is None:
        raise delivery.not_open(method.code)
    if staff_price is not None:
        prices = {basket.currency: staff_price}
        method = ShippingTariff(code=method.code, name=method.name, prices=prices, tax_class=method.tax_class)
    basket, rules = replace(basket, items=items), replace(rules, shipping=method, tax_rounding="line")
    nothing = Quote(basket.currency, rules.prices_include_tax)
    unshipped = nothing.with_lines(tuple(replace(line, sku=str(n)) for n, line in enumerate(goods)))
    shipped = pricing.shipping(unshipped, basket, rules)
    on_goods = {rate.rule: rate.taxable or 0 for rate in pricing.tax(unshipped, basket, rules).adjustments}
    charge = nothing.with_shipping(method.code, method.name, shipped.totals.shipping)
    for rate in pricing.tax(shipped, basket, rules).adjustments:
        if rate.scope == "tax" and (taxable := (rate.taxable or 0) - on_goods.get(rate.rule, 0)):
            charge = charge.adjusted(replace(rate, amount=rate.shipping_share, shares={}, taxable=taxable))
    return charge


def _joined(edit_id: str, parts: Sequence[Quote]) -> Quote:
    """One quote, whose shares are by line id because a SKU may be in several parts. Each rate stands once."""
    lines: list[QuoteLine] = []
    joined: dict[object, Adjustment] = {}
    for part in parts:
        ids = {line.sku: line_id(edit_id, n) for n, line in enumerate(part.lines, len(lines) + 1)}
        lines += part.lines
        for each in part.adjustments:
            new = replace(each, shares={ids[sku]: share for sku, share in each.shares.items()})
            if same := joined.get(key := (each.scope, each.rule, each.percent)):
                new = replace(
                    same,
                    amount=same.amount + new.amount,
                    shares=same.shares | new.shares,
                    shipping_share=same.shipping_share + new.shipping_share,
                    taxable=None if same.taxable is None else same.taxable + (new.taxable or 0),
                )
            joined[key] = new
    return replace(
        parts[-1],
        lines=tuple(lines),
        adjustments=tuple(sorted(joined.values(), key=lambda each: each.scope == "tax")),
        totals=Totals(*map(sum, zip(*(astuple(part.totals) for part in parts), strict=True))),
    )
