"""Records a dispute as it moves from inquiry to chargeback to appeal, and alerts staff at each."""

from typing import get_args

from msgspec.structs import asdict

from tillwright import alerts
from tillwright.orders.reasons import in_words
from tillwright.orders.writer import Writer
from tillwright.payments.provider import DisputeStage, RemoteDispute
from tillwright.payments.records import Dispute, Payment, disputes

_STAGES = get_args(DisputeStage)
_NEWS = {
    "inquiry": "The shopper's bank is asking about {}.",
    "chargeback": "{} is disputed.",
    "appeal": "The dispute over {} has gone to appeal.",
}


def record(order: Writer, payment: Payment, remote: RemoteDispute) -> None:
    known = next((dispute for dispute in order.history.disputes if dispute.id == remote.reference), None)
    if known is None:
        facts = (remote.reason, remote.blocks_refunds, order.tx.now, remote.stage)
        known = Dispute(remote.reference, order.history.id, payment.id, remote.amount, "open", *facts)
        order.tx.insert(disputes, **asdict(known))
        order.history.disputes.append(known)
        _ask_for_answer(order, payment, known, "dispute.opened")
    elif remote.state == "open" and _STAGES.index(remote.stage) > _STAGES.index(known.stage):
        _change(order, known, remote)
        _ask_for_answer(order, payment, known, "dispute.escalated")
    if remote.state not in ("open", known.state) and known.state != "won":
        _change(order, known, remote)
        _close(order, known)
    elif known.state == "open" and remote.stage == known.stage and remote.blocks_refunds != known.blocks_refunds:
        _change(order, known, remote)


def _change(order: Writer, dispute: Dispute, remote: RemoteDispute) -> None:
    dispute.state, dispute.blocks_refunds = remote.state, remote.blocks_refunds
    dispute.amount = remote.amount  # one can be lost for less than was disputed
    dispute.stage = max(dispute.stage, remote.stage, key=_STAGES.index)
    changed = ("state", "blocks_refunds", "stage", "amount")
    order.tx.update(disputes, dispute.id, **{name: getattr(dispute, name) for name in changed})


def _ask_for_answer(order: Writer, payment: Payment, dispute: Dispute, event: str) -> None:
    order.event(event, dispute_id=dispute.id, amount=dispute.amount, reason=dispute.reason, stage=dispute.stage)
    _clear_alerts(order, dispute)
    news, label = _NEWS[dispute.stage].format(order.money(dispute.amount)), order.provider(payment).label
    order.alert(
        "dispute", f"{news} {in_words(dispute.reason)} Answer it in {label}'s dashboard.", dispute.id, again=True
    )


def _close(order: Writer, dispute: Dispute) -> None:
    order.event(f"dispute.{dispute.state}", dispute_id=dispute.id, amount=dispute.amount)
    _clear_alerts(order, dispute)  # a loss can be reversed
    if dispute.state == "lost":
        message = f"A dispute was lost, and the bank gave the shopper {order.money(dispute.amount)}."
        if unpaid := sum(map(order.history.balance.unpaid, order.history.refunds)):
            message += (
                f" Refunds of {order.money(unpaid)} were never paid; pay another way whatever that does not cover."
            )
        order.alert("dispute", message, f"{dispute.id}:lost", again=True)
        order.hold_if_unsent("charged_back")
    elif overpaid := order.history.balance.overpaid:
        message = f"A dispute was won, and {order.money(overpaid)} of the order is owed back to the shopper."
        order.alert("payment_mismatch", message, dispute.id, again=True)


def _clear_alerts(order: Writer, dispute: Dispute) -> None:
    for subject in (dispute.id, f"{dispute.id}:lost"):
        alerts.clear_subject(order.tx, subject)
