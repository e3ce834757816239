"""Which of Stripe's payment methods can be held, and on what terms.

See docs.stripe.com/payments/place-a-hold-on-a-payment-method.
"""

from datetime import datetime, timedelta
from types import MappingProxyType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stripe.params.checkout import SessionCreateParamsPaymentMethodOptions

# The shortest that Stripe gives any online payment, for a method whose own is not known.
SHORTEST = timedelta(days=4, hours=18)
# PayPal's may be extended, which cannot be relied on. A card's charge states its own.
_DAYS = MappingProxyType({"affirm": 30, "afterpay_clearpay": 13, "cashapp": 7, "klarna": 28, "paypal": 10})


def for_each_method() -> "SessionCreateParamsPaymentMethodOptions":
    """Asked of the payment as a whole, a hold would take iDEAL, bank debits and the like off the page."""
    return {
        "affirm": {"capture_method": "manual"},
        "afterpay_clearpay": {"capture_method": "manual"},
        "alma": {"capture_method": "manual"},
        "amazon_pay": {"capture_method": "manual"},
        "billie": {"capture_method": "manual"},
        "card": {"capture_method": "manual"},
        "cashapp": {"capture_method": "manual"},
        "kakao_pay": {"capture_method": "manual"},
        "klarna": {"capture_method": "manual"},
        "kr_card": {"capture_method": "manual"},
        "link": {"capture_method": "manual"},
        "mobilepay": {"capture_method": "manual"},
        "naver_pay": {"capture_method": "manual"},
        "payco": {"capture_method": "manual"},
        "paypal": {"capture_method": "manual"},
        "revolut_pay": {"capture_method": "manual"},
        "samsung_pay": {"capture_method": "manual"},
        "satispay": {"capture_method": "manual"},
        "scalapay": {"capture_method": "manual"},
        "sequra": {"capture_method": "manual"},
        "sunbit": {"capture_method": "manual"},
    }


def ends(method: str | None, began: datetime) -> datetime:
    if method == "klarna":  # counts calendar days
        began = began.replace(hour=0, minute=0, second=0)
    days = _DAYS.get(method or "")
    return began + (timedelta(days=days) if days else SHORTEST)


def captures_in_part(method: str | None) -> bool:
    """Confirmed only for cards. Taking all and refunding the rest works with any method."""
    return method == "card"
