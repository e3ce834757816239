"""The kinds of value the shop accepts, with their limits."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

MAX_LINES = 2_000
MAX_QUANTITY = 1_000_000
MAX_METADATA_BYTES = 16_384  # any shopper can set it, and an order keeps it for good
MAX_PRICE = 10**12
MAX_TOTAL = 10**15  # below 2**53, so that JavaScript clients read every total exactly

_END = r"$(?!\n)"  # Python's `$` alone lets one trailing line break through
_ONE_LINE = r"^[^\x00-\x1f\x7f]*" + _END
_TRIMMED = r"^[^\x00-\x20\x7f]([^\x00-\x1f\x7f]*[^\x00-\x20\x7f])?" + _END


class Limits:
    """In `Annotated`, msgspec's constraints for input alone: see `validation.input_type`.

    Stored values are read without them, so that no limit, present or future, can make a row unreadable.
    """

    def __init__(self, **constraints: Any) -> None:
        self.meta = Meta(**constraints)


Label = Annotated[str, Limits(max_length=255, pattern=_ONE_LINE)]
Name = Annotated[str, Limits(min_length=1, max_length=255, pattern=_ONE_LINE)]
Note = Annotated[str, Limits(max_length=5_000)]
Sku = Annotated[str, Limits(min_length=1, max_length=128, pattern=_TRIMMED)]
Code = Annotated[str, Limits(min_length=1, max_length=64, pattern=r"^[\w.-]+" + _END)]
Slug = Annotated[str, Limits(min_length=1, max_length=255, pattern=r"^\w[\w.~%-]*" + _END)]
Link = Annotated[str, Limits(max_length=2_048, pattern=r"^(https?://|/)[^\x00-\x1f\x7f]*" + _END)]
WebAddress = Annotated[str, Limits(max_length=2_048, pattern=r"^https?://[^\s/?#]+[^\s]*" + _END)]
Color = Annotated[str, Limits(pattern=r"^#[0-9a-fA-F]{6}" + _END)]
Currency = Annotated[str, Limits(pattern=r"^[A-Z]{3}" + _END)]
Amount = Annotated[int, Limits(ge=0, le=MAX_PRICE, description="In the currency's ISO 4217 minor unit")]
Total = Annotated[int, Limits(ge=0, le=MAX_TOTAL, description="In the currency's ISO 4217 minor unit")]
Payable = Annotated[int, Limits(ge=1, le=MAX_TOTAL, description="In the currency's ISO 4217 minor unit")]
Amounts = Annotated[dict[Currency, Amount], Limits(max_length=200)]
Percent = Annotated[str, Limits(pattern=r"^[0-9]{1,3}(\.[0-9]{1,6})?" + _END, examples=["20", "8.875"])]
Quantity = Annotated[int, Limits(ge=1, le=MAX_QUANTITY)]
Count = Annotated[int, Limits(ge=0, le=10**9)]
SignedCount = Annotated[int, Limits(ge=-(10**9), le=10**9)]
Instant = Annotated[datetime, Meta(tz=True)]
Metadata = Annotated[dict[Name, Note], Limits(max_length=50)]
IdempotencyKey = Annotated[str, Limits(min_length=1, max_length=255, pattern=_ONE_LINE)]
Password = Annotated[str, Limits(min_length=8, max_length=1_024)]


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """An immutable value that refuses fields it does not know."""


class Units(Record, frozen=True):
    sku: Sku
    quantity: Quantity = 1


UnitList = Annotated[tuple[Units, ...], Limits(max_length=MAX_LINES)]
