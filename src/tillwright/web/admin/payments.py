"""An order's balance, payments and disputes, and taking its money."""

from dataclasses import replace

from tillwright.after_sale.views import FullOrder
from tillwright.billing import awaiting
from tillwright.orders.history import History
from tillwright.orders.reasons import in_words
from tillwright.payments.records import Payment
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table
from tillwright.web.admin.fields import Section, amount, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page
from tillwright.web.admin.order_forms import awaited_answer, if_changed, order_form, page_of
from tillwright.web.admin.submissions import Done


def balance_card(office: Office, order: FullOrder, history: History) -> Card:
    if not order.payments:
        return Card("Payment", "There was nothing to pay.")
    money, balance, path = order.money, history.balance, page_of(order.id)
    sums = {
        "Total now": money.total if money.total != order.totals.total else 0,
        "Received": money.captured,
        "Refunded": money.refunded,
        "Disputed": money.disputed,
        "Outstanding": money.outstanding,
        "Owed back": money.owed_back,
        "Of which overpaid": balance.overpaid,
    }
    facts = {name: office.money(value, order.currency) for name, value in sums.items() if value}
    actions: list[Action] = []
    advice = []
    if money.outstanding:
        authorized = any(map(balance.capturable, order.payments))
        at_bank = any(payment.state == "pending" and payment.reference for payment in order.payments)
        advice.append(_advice(authorized and balance.is_secured, at_bank))
        if due := next((payment for payment in order.payments if payment.due_at), None):
            facts["Reserved until" if due.state == "authorized" else "Due by"] = office.when(
                due.due_at or due.created_at
            )
        if authorized and not order.needs_review:
            actions.append(Do("Capture now", f"{path}/capture"))
        if balance.failed("capture") or not (at_bank or balance.is_secured):
            actions.append(Go("Mark as paid", f"{path}/paid", "primary"))
    if balance.overpaid:
        advice.append("The shopper has paid more than the order costs.")
        actions.append(Go("Give back overpayment", f"{path}/overpayment", "primary"))
    if money.owed_back > balance.overpaid:
        advice.append("A refund has not reached the shopper. See it under Cancellations and refunds.")
    return Card("Payment", " ".join(advice), facts, actions, tone="danger" if money.owed_back else "")


def payment_table(office: Office, order: FullOrder, history: History) -> Table:
    rows = [
        (
            Link(office.provider(payment.method), None, _how_paid(order, payment)),
            office.when(payment.created_at),
            Badge(payment.state),
            office.money(_worth(history, payment), order.currency),
        )
        for payment in order.payments
        if payment.reference or payment.state != "voided"  # one that was only awaited, and no longer is
    ]
    return Table(["Method", "When", "Status", Right("Amount")], rows, title="Payments")


def dispute_table(office: Office, order: FullOrder) -> Table:
    rows = [
        (
            Link(wording.label(dispute.stage), None, in_words(dispute.reason)),
            office.when(dispute.created_at),
            Badge("undecided" if dispute.state == "open" else dispute.state),
            office.money(dispute.amount, order.currency),
        )
        for dispute in order.disputes
    ]
    return Table(["Stage", "Opened", "Status", Right("Amount")], rows, title="Disputes")


def mark_paid(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)

    def money(amount: int) -> str:
        return office.money(amount, order.currency)

    def save(values: Values) -> Done | None:
        if order.money.captured and values["amount"] > order.money.outstanding:  # a colleague may have been first
            sums = {"Already received": money(order.money.captured), "Outstanding": money(order.money.outstanding)}
            ask = Card("Is this another payment?", "Confirm only if it has not been recorded.", sums, tone="danger")
            if not office.confirmed(form, values, ask):
                return None
        after = office.shop.orders.mark_paid(order.id, **values, idempotency_key=office.visit.once).money
        paid = money(values["amount"])
        if after.outstanding:
            return Done(
                page_of(order.id), f"Recorded {paid}. {money(after.outstanding)} is still outstanding.", tone="caution"
            )
        if after.owed_back:
            return Done(page_of(order.id), f"Recorded {paid}. {money(after.owed_back)} is owed back.", tone="caution")
        return Done(page_of(order.id), f"Marked as paid, with {paid}.")

    parts = [
        replace(amount("amount", "Amount received", order.currency), required=True),
        optional("note", "How it was paid", "Such as the reference of a bank transfer"),
    ]
    hint = "Record money that you took yourself. Give what really arrived, even if that is more or less."
    form = Form(Section("", parts, hint), start={"amount": order.money.outstanding or None}, button="Mark as paid")
    return order_form(office, order, "Mark as paid", form, save)


def capture(office: Office) -> Reply:
    before = office.shop.orders.get(office.key)
    office.shop.orders.capture(before.id)
    waiting = awaited_answer(office, office.shop.orders.get(before.id))
    done = Done(page_of(before.id), waiting or "Payment captured.", tone="caution" if waiting else "good")
    return if_changed(office, before, done)


def _advice(is_reserved: bool, is_at_bank: bool) -> str:
    if is_reserved:
        return "The money is reserved. Dispatching takes it."
    if is_at_bank:
        return "The shopper's bank has not paid yet, which can take days. If it fails, whatever is unsent is canceled."
    return "Watch for the money, and mark it as paid when it arrives."


def _how_paid(order: FullOrder, payment: Payment) -> str:
    notes = (
        o.note for o in order.operations if (o.payment_id, o.kind, o.state) == (payment.id, "capture", "succeeded")
    )
    return " · ".join(filter(None, (payment.reference, *notes)))


def _worth(history: History, payment: Payment) -> int:
    if payment.state == "captured":
        return history.balance.captured(payment)
    return history.balance.outstanding if payment is awaiting.from_staff(history) else payment.amount


ROUTES = (
    *form_page("/admin/orders/{id:str}/paid", mark_paid),
    *action("/admin/orders/{id:str}/capture", capture),
)
