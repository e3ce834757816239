"""Taking an order's money."""

from datetime import datetime, timedelta

from tillwright import profile
from tillwright.billing import operations, refunds
from tillwright.errors import Conflict
from tillwright.gift_cards.ledger import NewEntry
from tillwright.orders.history import History
from tillwright.orders.writer import Writer
from tillwright.payments import registry
from tillwright.payments.gift_card import GIFT_CARD
from tillwright.payments.provider import PaymentState, Provider, RemotePayment
from tillwright.payments.records import Payment


def add_payment(order: Writer, method: str, paid: RemotePayment, *, by_link: bool = False) -> Payment:
    """One that the shopper has just made on the provider's page."""
    lapses = hold_ends(registry.require(order.ctx, method), paid, order.tx.now) if paid.state == "authorized" else None
    state: PaymentState = "pending" if paid.state == "pending" else "authorized"
    given = (method, state, paid.amount, lapses, paid.reference, paid.full_capture_only)
    payment = order.add_payment(*given, by_link=by_link)
    if paid.state == "captured":
        record_at_provider(order, payment, paid.captured)
    return payment


def take_from_card(order: Writer, card_id: str, amount: int) -> None:
    record(order, order.add_payment(GIFT_CARD, "pending", amount, card_id=card_id), amount)
    order.cards.append(NewEntry(card_id, "spend", -amount, order.history.operations[-1].id, order.history.id))


def await_payment(order: Writer, method: str, amount: int) -> None:
    order.add_payment(
        method, "pending", amount, order.tx.now + timedelta(days=profile.current(order.tx).manual_payment_days)
    )


def hold_ends(provider: Provider, remote: RemotePayment, now: datetime) -> datetime:
    return remote.capture_before or now + provider.capabilities.hold


def authorization(history: History) -> Payment | None:
    """The oldest that has something left, leaving until last any whose capture has failed."""
    usable = (payment for payment in history.payments if history.balance.capturable(payment))
    return min(usable, key=lambda payment: len(history.balance.failed("capture", payment)), default=None)


def start(order: Writer, payment: Payment) -> None:
    """Captures what is outstanding. A provider that cannot take just that takes all, and the rest is refunded."""
    balance, provider, currency = order.history.balance, order.provider(payment), order.history.currency
    whole = balance.capturable(payment)
    in_part = provider.capabilities.captures_in_part and not payment.full_capture_only
    enough = in_part and balance.outstanding >= provider.minimum(currency)
    operations.start(order, "capture", payment, min(balance.outstanding, whole) if enough else whole)


def record_at_provider(order: Writer, payment: Payment, amount: int, *, is_last: bool = True) -> None:
    """Notes money as taken, whether this shop asked for it or not."""
    asked, owed = order.history.in_flight, order.history.balance.outstanding
    left = payment.amount - order.history.balance.captured(payment)
    is_ours = asked is not None and (asked.kind, asked.payment_id, asked.amount) == ("capture", payment.id, amount)
    record(order, payment, amount, is_last=is_last)
    is_expected = is_ours or (payment.by_link and amount == payment.amount)
    if is_expected and amount > owed:
        refunds.give_back_excess(order, payment, amount - owed)
    elif amount > owed or amount < min(owed, left):
        taken, due, label = order.money(amount), order.money(owed), order.provider(payment).label
        order.alert("payment_mismatch", f"{taken} was captured at {label}, but {due} was owed.", payment.id)


def record(order: Writer, payment: Payment, amount: int, note: str | None = None, *, is_last: bool = True) -> None:
    asked = order.history.in_flight
    if asked and (asked.kind, asked.payment_id) == ("capture", payment.id):
        order.set_operation(asked, state="succeeded", amount=amount)
    else:
        order.add_operation("capture", payment, amount, "succeeded", note=note)
    if is_last:
        order.set_payment(payment, state="captured", due_at=None)
    order.event("payment.captured", payment_id=payment.id, amount=amount)


def failure(history: History) -> Conflict:
    why = failed[-1].note if (failed := history.balance.failed("capture")) else ""
    advice = "Try again, send a payment link, record another payment, or cancel the order."
    return Conflict(f"The payment could not be captured. {why} {advice}", code="capture_failed")
