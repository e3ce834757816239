"""An order's balance, payments and disputes, and taking its money."""

from dataclasses import replace

from tillwright.after_sale.views import FullOrder
from tillwright.billing import awaiting
from tillwright.orders.balance import Balance
from tillwright.orders.history import History
from tillwright.orders.reasons import in_words
from tillwright.payments.records import Payment
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table
from tillwright.web.admin.fields import Section, amount, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.money_back import tender
from tillwright.web.admin.office import Office, Reply, action, form_page
from tillwright.web.admin.order_forms import awaited_answer, if_changed, order_form, page_of
from tillwright.web.admin.submissions import Done


def balance_card(office: Office, order: FullOrder, history: History) -> Card:
    money, balance, path = order.money, history.balance, page_of(order.id)
    if not (order.payments or money.outstanding):
        return Card("Payment", "There was nothing to pay.")
    reserved = money.outstanding - money.to_pay - min(balance.processing, money.outstanding - money.to_pay)
    is_mixed = 0 < money.to_pay < money.outstanding
    sums = {
        "Total now": money.total if money.total != order.totals.total else 0,
        "Received": money.captured,
        "Refunded": money.refunded,
        "Disputed": money.disputed,
        "Outstanding": money.outstanding,
        "Of which reserved": reserved * is_mixed,
        "Of which left to pay": money.to_pay * is_mixed,
        "Owed back": money.owed_back,
        "Of which overpaid": balance.overpaid,
    }
    facts = {name: office.money(value, order.currency) for name, value in sums.items() if value}
    actions: list[Action] = []
    advice = []
    if money.outstanding:
        advice.append(_advice(balance, reserved))
        if lapses := [payment.due_at for payment in order.payments if payment.due_at and balance.capturable(payment)]:
            facts["Reserved until"] = office.when(min(lapses))
        capturable = min(money.outstanding, sum(map(balance.capturable, order.payments)))
        if capturable and not order.needs_review:
            part = f" {office.money(capturable, order.currency)}" if capturable < money.outstanding else ""
            actions.append(Do(f"Capture{part} now", f"{path}/capture"))
        if money.to_pay:
            actions.append(Go("Mark as paid", f"{path}/paid", "primary"))
    if balance.overpaid:
        advice.append("The shopper has paid more than the order costs.")
        actions.append(Go("Give back overpayment", f"{path}/overpayment", "primary"))
    if money.owed_back > balance.overpaid:
        advice.append("A refund has not reached the shopper. See it under Cancellations and refunds.")
    return Card("Payment", " ".join(advice), facts, actions, tone="danger" if money.owed_back else "")


def left_to_pay_card(office: Office, order: FullOrder, history: History) -> Card | None:
    if not order.money.to_pay:
        return None
    link = order.payment_url if office.may(office.route, change=True) else None
    how = "Give the shopper this link to pay by." if link else ""
    if order.payment_url is None:
        how = "There is no payment link, as the shop does not know its own address. Set TILLWRIGHT_PUBLIC_URL."
    title = f"{office.money(order.money.to_pay, order.currency)} is left to pay"
    text = " ".join(filter(None, (how, _deadline(office, history))))
    send = [Do("Email the payment link", f"{page_of(order.id)}/payment-link")] if link else []
    return Card(title, text, actions=send, to_copy=link or "", tone="caution")


def payment_table(office: Office, order: FullOrder, history: History) -> Table:
    rows = [
        (
            replace(tender(office, payment.method, payment.card_id), note=_how_paid(order, payment)),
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
        standing = order.money.outstanding - order.money.to_pay
        # A colleague, or the shopper by their link, may have been first.
        if (order.money.captured or standing) and values["amount"] > order.money.to_pay:
            amounts = {"Already received": order.money.captured, "Reserved or on its way": standing}
            sums = {name: money(n) for name, n in amounts.items() if n} | {"Left to pay": money(order.money.to_pay)}
            ask = Card("Is this another payment?", "Confirm only if it has not been recorded.", sums, tone="danger")
            if not office.confirmed(form, values, ask):
                return None
        after = office.shop.orders.mark_paid(order.id, **values, idempotency_key=office.visit.once).money
        paid = money(values["amount"])
        if after.to_pay:
            still = "outstanding" if after.to_pay == after.outstanding else "left to pay"
            return Done(page_of(order.id), f"Recorded {paid}. {money(after.to_pay)} is still {still}.", tone="caution")
        if after.outstanding:
            return Done(
                page_of(order.id), f"Recorded {paid}. Another payment stands for the other {money(after.outstanding)}."
            )
        if after.owed_back:
            return Done(page_of(order.id), f"Recorded {paid}. {money(after.owed_back)} is owed back.", tone="caution")
        return Done(page_of(order.id), f"Marked as paid, with {paid}.")

    parts = [
        replace(amount("amount", "Amount received", order.currency), required=True),
        optional("note", "How it was paid", "Such as the reference of a bank transfer"),
    ]
    hint = "Record money that you took yourself. Give what really arrived, even if that is more or less."
    form = Form(Section("", parts, hint), start={"amount": order.money.to_pay or None}, button="Mark as paid")
    return order_form(office, order, "Mark as paid", form, save)


def capture(office: Office) -> Reply:
    before = office.shop.orders.get(office.key)
    office.shop.orders.capture(before.id)
    after = office.shop.orders.get(before.id)
    notice = awaited_answer(office, after)
    if not notice and after.money.outstanding:
        taken, left = (
            office.money(n, after.currency)
            for n in (after.money.captured - before.money.captured, after.money.outstanding)
        )
        notice = f"Captured {taken}. {left} is still outstanding."
    done = Done(page_of(before.id), notice or "Payment captured.", tone="caution" if notice else "good")
    return if_changed(office, before, done)


def email_link(office: Office) -> Reply:
    order = office.shop.orders.send_payment_link(office.key, idempotency_key=office.visit.once)
    return Done(page_of(order.id), f"An email with the payment link is on its way to {order.email}.")


def _advice(balance: Balance, reserved: int) -> str:
    if reserved == balance.outstanding:
        return "The money is reserved. Dispatching takes it."
    if processing := [payment for payment in balance.payments if payment.state == "pending" and payment.reference]:
        then = "" if processing[0].by_link else " If it fails, whatever is unsent is canceled."
        return f"The shopper's bank has not paid yet, which can take days.{then}"
    if reserved:
        return "Part of the money is reserved. The shopper pays the rest by their link, or you mark it as paid."
    if not any(payment.state == "pending" for payment in balance.payments):
        return "The shopper pays by their link, and that is recorded for you. If they pay another way, mark it as paid."
    return "Watch for the money, and mark it as paid when it arrives."


def _deadline(office: Office, history: History) -> str:
    if (awaited := awaiting.from_staff(history)) and awaited.due_at:
        return f"Due by {office.when(awaited.due_at)}."
    revision, _ = awaiting.unpaid_edit(history) or (None, 0)
    if not (revision and revision.pay_by):
        return ""
    if revision.pay_by <= office.shop.ctx.clock():
        return f"It was due by {office.when(revision.pay_by)}."
    return f"Due by {office.when(revision.pay_by)}. Unsent goods that were added and not paid for are then taken off."


def _how_paid(order: FullOrder, payment: Payment) -> str:
    notes = (
        o.note for o in order.operations if (o.payment_id, o.kind, o.state) == (payment.id, "capture", "succeeded")
    )
    return " · ".join(filter(None, (payment.reference, "by payment link" if payment.by_link else "", *notes)))


def _worth(history: History, payment: Payment) -> int:
    if payment.state == "captured":
        return history.balance.captured(payment)
    return history.balance.to_pay if payment is awaiting.from_staff(history) else payment.amount


ROUTES = (
    *form_page("/admin/orders/{id:str}/paid", mark_paid),
    *action("/admin/orders/{id:str}/capture", capture),
    *action("/admin/orders/{id:str}/payment-link", email_link),
)
