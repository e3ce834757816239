"""The kinds of value the shop accepts, with their limits."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

MAX_LINES = 2_000
MAX_QUANTITY = 1_000_000
MAX_METADATA_BYTES = 16_384  # any shopper can set it, and an order keeps it for good
MAX_PRICE = 10**12
MAX_TOTAL = 10**15  # below 2**53, so that JavaScript clients read every total exactly

_END = r"$(?!\n)"  # Python's `$` alone lets one trailing line break through
_ONE_LINE = r"^[^\x00-\x1f\x7f]*" + _END
_TRIMMED = r"^[^\x00-\x20\x7f]([^\x00-\x1f\x7f]*[^\x00-\x20\x7f])?" + _END

Label = Annotated[str, Meta(max_length=255, pattern=_ONE_LINE)]
Name = Annotated[str, Meta(min_length=1, max_length=255, pattern=_ONE_LINE)]
Note = Annotated[str, Meta(max_length=5_000)]
Sku = Annotated[str, Meta(min_length=1, max_length=128, pattern=_TRIMMED)]
Code = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[\w.-]+" + _END)]
Slug = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"^\w[\w.~%-]*" + _END)]
Link = Annotated[str, Meta(max_length=2_048, pattern=r"^(https?://|/)[^\x00-\x1f\x7f]*" + _END)]
WebAddress = Annotated[str, Meta(max_length=2_048, pattern=r"^https?://[^\s/?#]+[^\s]*" + _END)]
Color = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}" + _END)]
Currency = Annotated[str, Meta(pattern=r"^[A-Z]{3}" + _END)]
Amount = Annotated[int, Meta(ge=0, le=MAX_PRICE, description="In the currency's ISO 4217 minor unit")]
Total = Annotated[int, Meta(ge=0, le=MAX_TOTAL, description="In the currency's ISO 4217 minor unit")]
Amounts = Annotated[dict[Currency, Amount], Meta(max_length=200)]
Percent = Annotated[str, Meta(pattern=r"^[0-9]{1,3}(\.[0-9]{1,6})?" + _END, examples=["20", "8.875"])]
Quantity = Annotated[int, Meta(ge=1, le=MAX_QUANTITY)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
SignedCount = Annotated[int, Meta(ge=-(10**9), le=10**9)]
Instant = Annotated[datetime, Meta(tz=True)]
Metadata = Annotated[dict[Name, Note], Meta(max_length=50)]
IdempotencyKey = Annotated[str, Meta(min_length=1, max_length=255, pattern=_ONE_LINE)]
Password = Annotated[str, Meta(min_length=8, max_length=1_024)]


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """An immutable value that refuses fields it does not know."""


class Units(Record, frozen=True):
    sku: Sku
    quantity: Quantity = 1


UnitList = Annotated[tuple[Units, ...], Meta(max_length=MAX_LINES)]
