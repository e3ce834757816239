"""Money that staff take and hand back themselves: a transfer, an invoice, or cash at the counter."""

from tillwright.payments.provider import Capabilities, Provider, RemoteRefund
from tillwright.profile import Profile

MANUAL = "manual"


class ManualPayment(Provider):
    name, label, choice = MANUAL, "Manual payment", "Pay later"
    capabilities = Capabilities(payment_page=False)

    def in_use(self, shop: Profile) -> bool:
        return shop.manual_payment

    def obstacle(self, shop: Profile) -> str | None:
        return None if shop.manual_payment else "Manual payment is switched off."

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        return RemoteRefund(operation_id, operation_id, amount, "succeeded")
