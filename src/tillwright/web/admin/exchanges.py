"""Exchanging an inspected return for the same goods, other variants, or anything in the shop."""

from collections import Counter

from tillwright.after_sale.edits.views import EditPreview
from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.web.admin import added_goods, edit_words, money_back, product_finder
from tillwright.web.admin.fields import Part, Section, choice
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, form_page
from tillwright.web.admin.order_forms import chosen, order_form, quantities
from tillwright.web.admin.order_units import by_key, history_of, item_name, of_key, unsettled_on
from tillwright.web.admin.submissions import Done


def exchange(office: Office) -> Reply:
    returns = office.shop.returns
    returned = returns.get(office.key)
    order = office.shop.orders.get(returned.order_id)
    back = by_key(order, unsettled_on(history_of(office, order), returned.id))

    def save(values: Values) -> Done | None:
        if added_goods.is_searching(office):
            return None
        keys = [key for key, quantity in (values["lines"] or {}).items() if quantity]
        lines = chosen(order, values, required=False)
        asked: Values = {
            "lines": [line | {"for_sku": values[f"for.{key}"]} for key, line in zip(keys, lines, strict=True)],
            "add": added_goods.chosen(values),
        }
        if not (asked["lines"] or asked["add"]):
            raise InvalidInput("Give a quantity to replace, or add other goods.")
        # One that is past this step has nothing to preview: the answer is that it was done, or why it cannot be.
        if returned.state == "inspected":
            preview = returns.preview_exchange(returned.id, **asked)
            if preview.added or preview.removed or office.visit.text("_confirm"):  # like for like needs no asking
                also = _like_for_like(office, order, asked, preview)
                card = edit_words.preview_card(office, order, preview, also=also, removing="Take back")
                if not edit_words.is_confirmed(office, form, values, preview, card):
                    return None
            asked |= {"expected_difference": preview.difference, "expected_fingerprint": preview.fingerprint}
        done = returns.exchange(returned.id, **asked)
        if done.edit_id:
            return edit_words.outcome(office, order.id, done.edit_id, "Exchanged. ")
        return money_back.outcome(office, order.id, done.refund_id, "Exchanged. Pack the replacement. ")

    offered = quantities(office, order, back, "How many to replace")
    parts: list[Part] = [offered]
    for item in offered.parts:
        others = added_goods.variants(office, order, of_key(order, item.name)[0])
        parts.append(choice(f"for.{item.name}", f"Replace {item.label} with", {"": "The same again"} | others))
    hint = "What you do not replace counts toward other goods, and the rest is refunded. For other goods only, give 0."
    form = Form(
        Section("What came back", parts, hint),
        added_goods.section(office, order, "Other goods"),
        start={"lines": back},
        button="Exchange",
    )
    form.hidden = added_goods.searched(office)
    return order_form(office, order, "Exchange the return", form, save)


def _like_for_like(office: Office, order: FullOrder, asked: Values, preview: EditPreview) -> list[str]:
    """The preview has only what is charged for."""
    free: Counter[str] = Counter()
    for line in (*asked["lines"], *asked["add"]):
        free[line.get("for_sku") or line["sku"]] += line["quantity"]
    for added in preview.added:
        free[added.sku] -= added.quantity
    names = {offer.sku: offer.name for offer in product_finder.look_up(office, list(+free))}
    return [
        f"{quantity} × {names.get(sku) or item_name(office, order, sku)} is sent at no charge."
        for sku, quantity in (+free).items()
    ]


ROUTES = form_page("/admin/returns/{id:str}/exchange", exchange)
