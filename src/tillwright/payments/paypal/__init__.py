"""PayPal's redirect checkout, over plain HTTP."""

from tillwright.payments.paypal.adapter import PayPalProvider

__all__ = ["PayPalProvider"]
