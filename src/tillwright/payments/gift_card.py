"""The shop's own gift cards and store credit, as a way to pay. A cart takes them by code, so it is never offered."""

from tillwright.payments.manual import ManualPayment

GIFT_CARD = "gift_card"


class GiftCardPayment(ManualPayment):
    name, label = GIFT_CARD, "Gift card"
