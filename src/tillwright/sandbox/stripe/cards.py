"""The test cards, and the bank debits that stand for every delayed method."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

GOOD_CARD = "4242424242424242"


@dataclass(frozen=True, slots=True)
class Card:
    number: str
    outcome: str
    decline_code: str | None = None
    decline_message: str = "Your card was declined."
    disputed: bool = False
    refunds: Literal["succeed", "fail_later", "start_pending"] = "succeed"
    delayed: bool = False
    slow: bool = False
    settles: bool = True
    needs_action: bool = False


CARDS = MappingProxyType(
    {
        card.number: card
        for card in (
            Card(GOOD_CARD, "Succeeds"),
            Card("4000000000000002", "Is declined", decline_code="generic_decline"),
            Card(
                "4000000000009995",
                "Has insufficient funds",
                decline_code="insufficient_funds",
                decline_message="Your card has insufficient funds.",
            ),
            Card("4000000000000259", "Is disputed once captured", disputed=True),
            Card("4000000000005126", "Refunds succeed, then fail", refunds="fail_later"),
            Card("4000000000007726", "Refunds start as pending", refunds="start_pending"),
            Card("unfinished_3ds", "3-D Secure is started and never finished", needs_action=True),
            Card("slow_card", "Is authorized after 3 minutes", slow=True),
            Card("delayed", "Bank debit that arrives in 3 minutes", delayed=True, refunds="start_pending"),
            Card(
                "delayed_fail",
                "Bank debit that fails in 3 minutes",
                decline_message="The bank could not process this debit.",
                refunds="start_pending",
                delayed=True,
                settles=False,
            ),
            Card(
                "delayed_action",
                "Bank debit that first waits 3 minutes for the shopper",
                refunds="start_pending",
                delayed=True,
                needs_action=True,
            ),
        )
    }
)

BANK_DEBITS = MappingProxyType(
    {
        "aud": "au_becs_debit",
        "cad": "acss_debit",
        "eur": "sepa_debit",
        "gbp": "bacs_debit",
        "nzd": "nz_bank_account",
        "usd": "us_bank_account",
    }
)
