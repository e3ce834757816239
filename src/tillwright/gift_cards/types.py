from typing import Annotated

from tillwright.values.fields import MAX_PRICE, Currency, Instant, Label, Limits, Note, Record

Message = Annotated[str, Limits(max_length=500)]
Value = Annotated[int, Limits(ge=1, le=MAX_PRICE, description="In the currency's ISO 4217 minor unit")]
Change = Annotated[int, Limits(ge=-MAX_PRICE, le=MAX_PRICE, description="In the currency's ISO 4217 minor unit")]


class Gift(Record, frozen=True):
    """Whom a gift card is for. With no `email`, it goes to whoever bought it."""

    email: Label | None = None
    name: Label | None = None
    message: Message | None = None


class NewGiftCard(Record, frozen=True, kw_only=True):
    amount: Value
    currency: Currency
    customer_id: Label | None = None  # makes it their store credit
    expires_at: Instant | None = None
    email: Label | None = None  # to send its code to
    name: Label = ""
    sender: Label = ""
    message: Message = ""
    note: Note = ""  # for staff only


class GiftCardDetails(Record, frozen=True):
    expires_at: Instant | None
    note: Note
