"""The types of payment method, and how they differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

_DAY = 24 * 3600


@dataclass(frozen=True, slots=True)
class Method:
    type: str
    currencies: str | None  # separated by spaces; None means all
    details: Mapping[str, object] = field(default_factory=dict)  # what its charges show under its type
    hold_days: int | None = None  # None if it cannot be held
    hold_ends_at_midnight: bool = False
    captures_in_part: bool = True
    can_be_disputed: bool = True

    def takes(self, currency: str) -> bool:
        return self.currencies is None or currency in self.currencies.split()

    def hold_ends(self, authorized_at: int) -> int:
        assert self.hold_days is not None
        start = authorized_at - authorized_at % _DAY if self.hold_ends_at_midnight else authorized_at
        return start + self.hold_days * _DAY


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

_VISA = MappingProxyType({"brand": "visa", "country": "US", "exp_month": 12, "exp_year": 2034, "last4": "4242"})
_NO_MANDATE = MappingProxyType({"generated_sepa_debit": None, "generated_sepa_debit_mandate": None})
_SHOPPER = "Jenny Rosen"

METHODS = MappingProxyType(
    {
        method.type: method
        for method in (
            Method(
                "card",
                None,
                {**_VISA, "funding": "credit", "multicapture": {"status": "unavailable"}, "network": "visa"},
                hold_days=7,
            ),
            *(Method(debit, currency, {"last4": "6789"}) for currency, debit in BANK_DEBITS.items()),
            Method("affirm", "cad usd", {"transaction_id": None}, hold_days=30),
            Method("afterpay_clearpay", "aud cad gbp nzd usd", {"order_id": None, "reference": None}, hold_days=13),
            Method(
                "bancontact",
                "eur",
                {
                    "bank_code": "VAPE",
                    "bic": "VAPEBE22",
                    "iban_last4": "7061",
                    "verified_name": _SHOPPER,
                    **_NO_MANDATE,
                },
                can_be_disputed=False,
            ),
            Method("blik", "pln", {"buyer_id": None}),
            Method("cashapp", "usd", {"buyer_id": None, "cashtag": "$test_cashtag"}, hold_days=7),
            Method(
                "ideal",
                "eur",
                {"bank": "rabobank", "bic": "RABONL2U", "iban_last4": "5264", "verified_name": _SHOPPER, **_NO_MANDATE},
                can_be_disputed=False,
            ),
            Method(
                "klarna",
                "aud cad chf czk dkk eur gbp nok nzd pln ron sek usd",
                {"payer_details": None, "payment_method_category": "pay_later", "preferred_locale": "en-US"},
                hold_days=28,
                hold_ends_at_midnight=True,
            ),
            Method("mobilepay", "dkk eur nok sek", {"card": dict(_VISA)}, hold_days=7, captures_in_part=False),
            Method(
                "paypal",
                "aud cad chf czk dkk eur gbp hkd nok nzd pln sek sgd usd",
                {"payer_email": "shopper@example.com", "payer_name": _SHOPPER, "seller_protection": None},
                hold_days=10,  # Stripe tries to extend it to 20, which cannot be relied on
            ),
            Method("twint", "chf"),
        )
    }
)
