"""What staff are told of money going back, before they confirm it and afterward."""

from tillwright.after_sale.refund import Preview
from tillwright.after_sale.views import FullOrder, Refund
from tillwright.orders.records import CreditLine
from tillwright.payments.records import Payment
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Card
from tillwright.web.admin.office import Office
from tillwright.web.admin.order_forms import page_of
from tillwright.web.admin.order_units import contents, history_of, item_name
from tillwright.web.admin.submissions import Done


def preview_card(office: Office, order: FullOrder, preview: Preview) -> Card:
    sums = {credited_units(office, order, line): line.amount for line in preview.lines}
    others = {
        "Shipping": preview.shipping,
        "Goodwill": preview.goodwill,
        "Overpayment": preview.amount - preview.credited,
    }
    sums |= {name: value for name, value in others.items() if value}
    facts = {name: office.money(value, order.currency) for name, value in sums.items()}
    canceled = f"These will not be sent:\n{contents(office, order, preview.cancels)}" if preview.cancels else ""
    return Card(_forecast(office, order, preview), canceled, facts, tone="danger" if preview.held else "primary")


def credited_units(office: Office, order: FullOrder, line: CreditLine) -> str:
    def named(sku: str, quantity: int) -> str:
        return f"{quantity} × {item_name(office, order, sku)} ({sku})"

    which = (f"{named(each.sku, each.quantity)}, {wording.WHEREABOUTS[each.where].lower()}" for each in line.units)
    return "; ".join(which) or named(line.sku, line.quantity)


def outcome(office: Office, order_id: str, refund_id: str | None, lead: str = "") -> Done:
    order, path = office.shop.orders.get(order_id), page_of(order_id)
    refund = next((refund for refund in order.refunds if refund.id == refund_id), None)
    if refund is None or not refund.paid_out:
        return Done(path, f"{lead}No money had to go back.")
    total = office.money(refund.paid_out, order.currency)
    if refund.state == "failed":
        return Done(path, f"{lead}The refund of {total} failed and is still owed.", tone="bad")
    if refund.held:
        return Done(path, f"{lead}The refund of {total} is held until the dispute is decided.", tone="caution")
    if by_hand := _paid_by_hand(office, order, refund):
        part = "it" if by_hand == refund.paid_out else f"{office.money(by_hand, order.currency)} of it"
        return Done(
            path, f"{lead}Recorded a refund of {total}. Pay {part} back to the shopper yourself.", tone="caution"
        )
    return Done(
        path, lead + (f"Refunded {total}." if refund.state == "succeeded" else f"The refund of {total} is on its way.")
    )


def _forecast(office: Office, order: FullOrder, preview: Preview) -> str:
    if not preview.paid_out:
        less = office.money(preview.amount, order.currency)
        return f"The shopper will be charged {less} less" if preview.amount else "No money goes back"
    total = office.money(preview.paid_out, order.currency)
    if preview.held and any(dispute.state == "open" for dispute in order.disputes):
        return f"{total} is held until the dispute is decided"
    if preview.held:
        return f"{total} cannot go back the way it was paid, as a dispute was lost"
    balance, left, by_hand = history_of(office, order).balance, preview.paid_out, 0
    for payment in reversed(order.payments):
        part = min(left, balance.room(payment))
        left, by_hand = left - part, by_hand + part * _is_by_hand(office, payment)
    if by_hand == preview.paid_out:
        return f"You must pay {total} back yourself, as you took the payment"
    yours = f", of which you must pay {office.money(by_hand, order.currency)} yourself" if by_hand else ""
    return f"{total} goes back to the shopper{yours}"


def _paid_by_hand(office: Office, order: FullOrder, refund: Refund) -> int:
    payments = {payment.id for payment in order.payments if _is_by_hand(office, payment)}
    return sum(o.amount for o in order.operations if o.refund_id == refund.id and o.payment_id in payments)


def _is_by_hand(office: Office, payment: Payment) -> bool:
    provider = office.shop.ctx.providers.get(payment.method)
    return provider is not None and not provider.capabilities.payment_page
