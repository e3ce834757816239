from typing import Annotated

from msgspec import Struct

from tillwright.pricing import Offer
from tillwright.values.fields import Limits

CouponCode = Annotated[str, Limits(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f/]*$")]
Uses = Annotated[int, Limits(ge=1, le=10**9)]


class NewPromotion(Offer, frozen=True, kw_only=True):
    code: CouponCode | None = None
    requires_code: bool = False  # true with a `code`; set it alone for batches of single-use codes
    first_order_only: bool = False
    max_uses: Uses | None = None
    max_uses_per_customer: Uses | None = None
    active: bool = True


class Promotion(NewPromotion, frozen=True, kw_only=True):
    id: str

    @property
    def customer_limit(self) -> int | None:
        return 1 if self.first_order_only else self.max_uses_per_customer


class PromotionCode(Struct, frozen=True):
    code: str
    single_use: bool
    used: bool


def normal_code(typed: str) -> str:
    return " ".join(typed.split()).upper()
