"""What a shopper can enter on the payment page: test cards, bank debits and the names of other methods."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from tillwright.sandbox.stripe.methods import BANK_DEBITS

GOOD_CARD = "4242424242424242"


@dataclass(frozen=True, slots=True)
class Card:
    number: str
    outcome: str
    method: str = "card"
    decline_code: str | None = None
    decline_message: str = "Your card was declined."
    disputed: bool = False
    refunds: Literal["succeed", "fail_later", "start_pending"] = "succeed"
    delayed: bool = False
    slow: bool = False
    settles: bool = True
    needs_action: bool = False

    def method_type(self, currency: str) -> str | None:
        """None for a bank debit in a currency that has none."""
        return BANK_DEBITS.get(currency) if self.delayed else self.method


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

_OTHER_METHODS = (
    Card("affirm", "Affirm, which can be held for 30 days", "affirm"),
    Card("afterpay_clearpay", "Afterpay or Clearpay, which can be held for 13 days", "afterpay_clearpay"),
    Card("bancontact", "Bancontact, which pays at once", "bancontact", refunds="start_pending"),
    Card("blik", "BLIK, which pays at once", "blik"),
    Card("cashapp", "Cash App Pay, which can be held for 7 days", "cashapp"),
    Card("ideal", "iDEAL, which pays at once", "ideal", refunds="start_pending"),
    Card("klarna", "Klarna, which can be held for 28 days", "klarna"),
    Card("mobilepay", "MobilePay, which can be held but is captured only in full", "mobilepay"),
    Card("paypal", "PayPal, which can be held for 10 days", "paypal"),
    Card("twint", "TWINT, which pays at once", "twint"),
)

CHOICES = MappingProxyType({**CARDS, **{card.number: card for card in _OTHER_METHODS}})
