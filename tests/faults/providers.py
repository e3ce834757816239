"""What each provider's stand-in says of its payments, read from its own records and not through the shop."""

from dataclasses import dataclass
from decimal import Decimal

from tillwright.payments.stripe.reading import CHECKOUT
from tillwright.sandbox.stripe.disputes import has_withdrawn_funds

STRIPE_STATES = {
    "requires_capture": "authorized",
    "succeeded": "captured",
    "canceled": "voided",
    "requires_payment_method": "failed",
    "processing": "pending",
}
UNTAKEN = ("PENDING", "DECLINED")
PAYPAL_STATES = {
    "CREATED": "authorized",
    "PARTIALLY_CAPTURED": "authorized",
    "CAPTURED": "captured",
    "VOIDED": "voided",
    "EXPIRED": "voided",
    "DENIED": "failed",
    "PENDING": "pending",
}


@dataclass
class Record:
    state: str
    captured: int
    refunded: int = 0
    disputed: int = 0

    @property
    def net(self):
        return self.captured - self.refunded - self.disputed


@dataclass
class TheirPayment:
    checkout_id: str
    amount: int
    currency: str
    record: Record
    paid_with: str | None = None


def dashboards(sandbox):
    return {"stripe": sandbox.dashboard, "paypal": sandbox.paypal.dashboard}


def their_payments(sandbox):
    """By provider and reference."""
    return {"stripe": at_stripe(sandbox.dashboard), "paypal": at_paypal(sandbox.paypal.dashboard)}


def at_stripe(dashboard):
    found = {}
    for each in dashboard.objects("payment_intent"):
        record = Record(STRIPE_STATES[each["status"]], each["amount_received"])
        found[each["id"]] = TheirPayment(each["metadata"][CHECKOUT], each["amount"], each["currency"].upper(), record)
    for each in dashboard.objects("charge"):
        found[each["payment_intent"]].paid_with = each["payment_method_details"]["type"]
    for each in dashboard.objects("refund"):
        found[each["payment_intent"]].record.refunded += each["amount"] * (each["status"] not in ("failed", "canceled"))
    for each in dashboard.objects("dispute"):
        found[each["payment_intent"]].record.disputed += each["amount"] * has_withdrawn_funds(each["status"])
    return found


def at_paypal(dashboard):
    found, by_capture = {}, {}
    for order in (each for each in dashboard.objects("order") if each["status"] == "COMPLETED"):
        (unit,) = order["purchase_units"]
        (held,), captures = unit["payments"]["authorizations"], unit["payments"].get("captures", [])
        taken, state = (
            cents(*(c["amount"] for c in captures if c["status"] not in UNTAKEN)),
            PAYPAL_STATES[held["status"]],
        )
        refunded = cents(*(r["amount"] for r in unit["payments"].get("refunds", []) if r["status"] != "FAILED"))
        if state in ("captured", "voided"):  # a capture that is declined uses the authorization up too
            state = "captured" if taken else "voided"
        record = Record(state, taken, refunded)
        by_capture |= {capture["id"]: record for capture in captures}
        asked = held["amount"]
        found[order["id"]] = TheirPayment(unit["invoice_id"], cents(asked), asked["currency_code"], record)
    for each in dashboard.objects("dispute"):
        is_inquiry = each["dispute_life_cycle_stage"] == "INQUIRY"
        outcome = each.get("dispute_outcome") or {"amount_refunded": None if is_inquiry else each["dispute_amount"]}
        if withdrawn := outcome.get("amount_refunded"):
            by_capture[each["disputed_transactions"][0]["seller_transaction_id"]].disputed += cents(withdrawn)
    return found


def cents(*amounts):
    return sum(int(Decimal(amount["value"]) * 100) for amount in amounts)
