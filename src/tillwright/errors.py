"""Every way the shop says no. A refusal has a stable code and fields, and changes nothing."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tillwright.carts.offers import OfferedQuote
    from tillwright.inventory.placement import Shortage


class Refusal(Exception):
    code = "refused"

    def __init__(self, message: str, *, code: str | None = None, **fields: Any) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.fields = fields
        vars(self).update(fields)


class InvalidInput(Refusal):
    """The request is wrong whatever the state of the shop."""

    code = "invalid_input"
    field: str | None = None


class NotFound(Refusal):
    code = "not_found"


class NotSignedIn(Refusal):
    code = "unauthorized"


class Forbidden(Refusal):
    code = "forbidden"


class Conflict(Refusal):
    """The present state of the shop refuses."""

    code = "conflict"


class OutOfStock(Conflict):
    code = "out_of_stock"
    shortages: "list[Shortage]"
    quote: "OfferedQuote | None" = None


class PriceChanged(Conflict):
    code = "price_changed"
    quote: "OfferedQuote"


class CartChanged(Conflict):
    code = "cart_changed"
    quote: "OfferedQuote"
    changed: list[str]  # of goods, prices, contact, delivery and tenders


class CouponUnavailable(Conflict):
    code = "coupon_unavailable"
    coupon: str | None
    reason: str
    quote: "OfferedQuote | None" = None


class GiftCardUnavailable(Conflict):
    code = "gift_card_unavailable"
    card_id: str | None = None
    reason: str
    quote: "OfferedQuote | None" = None


class PaymentsNotConfigured(Conflict):
    code = "payments_not_configured"


class ExceedsRefundable(Conflict):
    code = "exceeds_refundable"
    refundable: int


class WrongState(Conflict):
    code = "wrong_state"


class TooManyAttempts(Refusal):
    code = "too_many_attempts"
    retry_after: int


class CoolingDown(TooManyAttempts):
    code = "cooling_down"


class Unavailable(Refusal):
    """Something the shop depends on is not answering. The same request may be sent again."""

    code = "unavailable"


class ProviderUnavailable(Unavailable):
    code = "provider_unavailable"


class SetupError(Refusal):
    """The database or the settings cannot be used as they are."""

    code = "setup_error"
