"""An order under review is neither charged nor sent until staff decide."""

from typing import Literal

from tillwright.after_sale import cancel, transaction, views
from tillwright.errors import Conflict, WrongState
from tillwright.orders.history import History
from tillwright.orders.views import Order
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.values.fields import Label


def resolve(
    ctx: Context,
    order_id: str,
    decision: Literal["accept", "cancel"],
    *,
    note: Label = "",
    reasons_seen: int | None = None,
) -> Order:
    """Goes ahead with an order under review, or cancels what is unsent. `reasons_seen` is how many were shown."""

    def act(order: Writer) -> None:
        if not order.history.needs_review:
            raise WrongState("This order is not under review.")
        if reasons_seen not in (None, len(order.history.review_reasons)):
            raise WrongState("This order has been held again since you saw it. Look at it again.")
        if decision == "cancel" and order.history.within("open", "packed"):
            cancel.cancel_units(order, reason=note, cause="failed_review")
        order.amend("review", note)
        order.event("order.reviewed", decision=decision)
        order.clear_alerts("needs_review", "review_deadline")

    transaction.change(ctx, order_id, act)
    return views.summary(ctx, order_id)


def require_reviewed(history: History) -> None:
    if history.needs_review:
        raise Conflict("This order needs review before it is charged or sent.", code="needs_review")
