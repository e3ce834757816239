"""A document as a page to print."""

from msgspec import Struct

from tillwright.errors import NotFound
from tillwright.invoices import register, settlement, tax_by_rate
from tillwright.invoices.presentation import formats, templates
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.records import CreditNote
from tillwright.pricing import Quote
from tillwright.runtime.context import Context
from tillwright.values.custom_skus import shown_sku


class Item(Struct, frozen=True, kw_only=True):
    """A row. Its total is after discounts and with tax."""

    title: str
    detail: str = ""
    quantity: int | None = None
    unit_price: int | None = None
    discount: int = 0
    tax: int | None = None
    total: int


def html(ctx: Context, order_id: str, document_id: str) -> str:
    """An invoice or credit note as a whole HTML page."""
    with ctx.read() as tx:
        issued = [(register.as_document(entry), entry) for entry in register.entries(tx, order_id)]
        document, entry = next((pair for pair in issued if pair[0].id == document_id), (None, None))
        if document is None or entry is None:
            raise NotFound("There is no such document.")
        history, kept = loading.load(tx, order_id), tx.get(register.sellers, entry.seller)
    assert kept is not None
    credit = history.credit_note(entry.credit_id)
    revision = next((each for each in history.revisions if each.id == entry.revision_id), None)
    quote = history.quotes[entry.revision_id]
    invoices = {each.edit_id: each for each, _ in issued if each.kind == "invoice"}
    if credit:
        rates, paid = tax_by_rate.of_credit(history, credit), None
        refers_to = list(tax_by_rate.of_credit_by_revision(history, credit))
    else:
        rates, refers_to = tax_by_rate.of_quote(quote), [None] if revision else []
        paid = settlement.of_revision(history, revision) if revision else settlement.of_order(history)
    return (
        templates(ctx.settings, "tillwright.invoices")
        .get_template("document.html")
        .render(
            formats(kept.seller.locale, kept.seller.time_zone, history.currency),
            document=document,
            invoice=issued[0][0],
            refers_to=[invoices[each].number for each in refers_to if each in invoices],
            seller=kept.seller,
            buyer=None if history.is_erased else history.contact,
            order=history,
            revision=revision,
            quote=quote,
            items=_credited(history, credit) if credit else _sold(quote),
            rates=rates,
            net=document.total - sum(rate.tax for rate in rates),
            paid=paid,
        )
    )


def _detail(sku: str, options: dict[str, str], remark: str) -> str:
    return " · ".join(filter(None, (*options.values(), shown_sku(sku), remark)))


def _sold(quote: Quote) -> list[Item]:
    items = [
        Item(
            title=line.title,
            detail=_detail(line.sku, line.options, "Gift card, no tax" if line.gift_card else ""),
            quantity=line.quantity,
            unit_price=line.unit_price,
            discount=line.discount,
            tax=line.tax,
            total=line.total,
        )
        for line in quote.lines
    ]
    if s := quote.shipping:
        items.append(
            Item(title="Shipping", detail=s.name, unit_price=s.price, discount=s.discount, tax=s.tax, total=s.total)
        )
    return items


def _credited(history: History, credit: CreditNote) -> list[Item]:
    items = []
    for line in credit.lines:
        sold = history.lines[line.line]
        is_voided = any(each.card_id for each in line.units)
        detail = _detail(sold.sku, sold.options, "At what was left unspent" if is_voided else "")
        items.append(Item(title=sold.title, detail=detail, quantity=line.quantity, total=line.amount))
    others = {
        "Shipping": credit.shipping,
        "Price reduction": credit.goodwill,
        "Adjustment for earlier credits or rounding": credit.amount - credit.worth,
    }
    return items + [Item(title=title, total=total) for title, total in others.items() if total]
