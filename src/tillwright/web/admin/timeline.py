"""An order's events, in plain words."""

from collections.abc import Iterator
from functools import partial

from tillwright.after_sale.views import FullOrder
from tillwright.orders.history import History
from tillwright.runtime.outbox.events import Event
from tillwright.web.admin import edit_words, wording
from tillwright.web.admin.money_back import pays_earlier_refunds
from tillwright.web.admin.office import Office
from tillwright.web.admin.order_units import item_name


def newest_first(office: Office, order: FullOrder, history: History) -> Iterator[tuple[str, Event]]:
    edits, refunds = {edit.id: edit for edit in order.edits}, {refund.id: refund for refund in order.refunds}
    of_edits = {edit.refund_id for edit in order.edits}
    for event in reversed(office.shop.orders.timeline(order.id)):
        refund = refunds.get(event.data.get("refund_id", ""))
        is_made = event.type == "refund.created"
        if event.type == "order.edited":
            yield edit_words.summary(office, order, edits[event.data["edit_id"]]), event
        elif (
            refund
            and refund.id in of_edits
            and (event.type == "order.units_canceled" or (is_made and not refund.paid_out))
        ):
            continue  # the edit's own entry says it
        elif refund and is_made and pays_earlier_refunds(history, refund):
            amount = office.money(refund.paid_out, order.currency)
            yield f"Refund of {amount} made at the payment provider, for earlier refunds that were still owed", event
        else:
            yield wording.order_event(event, order, office.money, partial(item_name, office, order)), event
