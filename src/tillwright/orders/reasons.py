"""Reasons for a review, a failed refund or a dispute, in words for staff. Records and events keep the codes."""

import re
from types import MappingProxyType

from tillwright.orders.records import CreditNote
from tillwright.orders.snapshot import ReviewReason

_WORDS = MappingProxyType(
    {
        "charge_for_pending_refund_disputed": "The shopper disputed the payment while the refund was pending.",
        "charged_back": "The shopper's bank took the payment back before the refund could be made.",
        "declined": "The shopper's bank declined it.",
        "expired_or_canceled_card": "The shopper's card has expired or was canceled.",
        "insufficient_funds": "The account it was drawn on had too little money.",
        "lost_or_stolen_card": "The shopper's card was lost or stolen.",
        "merchant_request": "It was stopped at the shop's request.",
        "unknown": "No reason was given.",
        "credit_not_processed": "The shopper says a refund is owed.",
        "debit_not_authorized": "The shopper says they did not allow the debit.",
        "duplicate": "The shopper says they were charged twice.",
        "fraudulent": "The cardholder says they did not make this payment.",
        "general": "No particular reason was given.",
        "product_not_received": "The shopper says the goods did not arrive.",
        "product_unacceptable": "The shopper says the goods are faulty or not as described.",
        "unrecognized": "The shopper does not recognize the payment.",
    }
)
_CAUSES = MappingProxyType(
    {
        "not_paid_in_time": "Not paid in time",
        "payment_failed": "The payment failed",
        "failed_review": "Canceled after review",
        "by_shopper": "Canceled by the shopper",
        "addition_lapsed": "Added, and not paid for in time",
        "edit": "Order changed",
        "external": "Refunded at the payment provider",
    }
)


def in_words(reason: str) -> str:
    """Anything but a code is already a sentence, and is left alone."""
    if not re.fullmatch(r"[a-z_]+", reason):
        return reason
    return _WORDS.get(reason) or f"The reason given is “{reason.replace('_', ' ')}”."


def for_review(reason: ReviewReason | str) -> str:
    if isinstance(reason, str):
        return reason
    if reason.code == "paid_late":
        return f"It was paid after its hold ended, and {reason.subject} is {reason.quantity} short."
    if reason.code == "test_payment":
        return f"It was paid in {reason.subject}'s test mode, so no money stands behind it."
    if reason.code == "test_payment_by_link":
        return "Its payment link was paid in test mode, so no money stands behind that payment."
    if reason.code == "card_short":
        return "It was paid after its hold ended, and a gift card could no longer pay its share."
    if reason.code == "paid_twice":
        return f"Its cart was also paid for as order {reason.subject}, so the shopper may have paid twice."
    if reason.code == "refunded_outside":
        return "It was refunded at the payment provider while goods were still to be sent."
    if reason.code == "charged_back":
        return "A dispute was lost while goods were still to be sent."
    return f"It takes the promotion {reason.subject} over its limit."


def for_credit(note: CreditNote) -> str:
    """Where staff gave no reason."""
    return _CAUSES.get(note.cause or note.kind, "")
