"""Finds PayPal's disputes, and reads them into the shop's terms."""

from collections.abc import Iterator
from contextlib import suppress
from types import MappingProxyType
from typing import Literal, TypeVar

from tillwright.payments.paypal import reading
from tillwright.payments.paypal.connection import Connection, Forbidden, at
from tillwright.payments.paypal.resources import Dispute, DisputePage, Order
from tillwright.payments.provider import DisputeStage, RemoteDispute

T = TypeVar("T")

_PATH = "/v1/customer/disputes"
_STAGES: MappingProxyType[str, DisputeStage] = MappingProxyType(
    {"INQUIRY": "inquiry", "PRE_ARBITRATION": "appeal", "ARBITRATION": "appeal"}
)
_REASONS = MappingProxyType(
    {
        "CREDIT_NOT_PROCESSED": "credit_not_processed",
        "DUPLICATE_TRANSACTION": "duplicate",
        "MERCHANDISE_OR_SERVICE_NOT_AS_DESCRIBED": "product_unacceptable",
        "MERCHANDISE_OR_SERVICE_NOT_RECEIVED": "product_not_received",
        "OTHER": "general",
        "UNAUTHORISED": "debit_not_authorized",
    }
)


def find(paypal: Connection, shape: type[T], **filters: str) -> Iterator[T]:
    """The list gives neither a dispute's capture nor its outcome, so each is read."""
    try:
        for page in paypal.pages(_PATH, {**filters, "page_size": 50}, DisputePage):
            for listed in page.items:
                yield paypal.get(at(_PATH, listed.dispute_id), shape)
    except Forbidden:
        raise Forbidden("PayPal does not let this app read disputes. Turn on its Disputes feature.") from None


def of_order(paypal: Connection, order: Order) -> tuple[RemoteDispute, ...]:
    with suppress(Forbidden):  # refunds must go on. The reconciler reports it, and reads this period again
        found = (find(paypal, Dispute, disputed_transaction_id=capture.id) for capture in reading.taken(order))
        return tuple(_read(dispute, order) for of_capture in found for dispute in of_capture)
    return ()


def _read(dispute: Dispute, order: Order) -> RemoteDispute:
    state, stage = _state(dispute, order), _STAGES.get(dispute.dispute_life_cycle_stage, "chargeback")
    given_back = dispute.dispute_outcome.amount_refunded if state == "lost" else None
    return RemoteDispute(
        reference=dispute.dispute_id,
        amount=(given_back or dispute.dispute_amount).units,
        state=state,
        reason=_REASONS.get(dispute.reason, dispute.reason.lower()),
        blocks_refunds=state == "lost" or (state == "open" and stage != "inquiry"),
        stage=stage,
    )


def _state(dispute: Dispute, order: Order) -> Literal["open", "won", "lost"]:
    """`lost` means that the dispute itself took money. One that a refund paid is counted once, as that refund."""
    outcome = dispute.dispute_outcome
    if dispute.status != "RESOLVED" or not outcome.outcome_code:
        return "open"
    if outcome.outcome_code not in ("RESOLVED_BUYER_FAVOUR", "ACCEPTED"):
        return "won"
    meanwhile = [
        refund.amount.units
        for refund in order.payments.refunds
        if reading.refund(refund).state != "failed"
        and refund.create_time
        and dispute.create_time <= refund.create_time <= dispute.update_time
    ]
    given_back = (outcome.amount_refunded or dispute.dispute_amount).units
    return "won" if given_back in (*meanwhile, sum(meanwhile)) else "lost"
