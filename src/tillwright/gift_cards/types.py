from typing import Annotated

from tillwright.values.fields import Label, Limits, Record

Message = Annotated[str, Limits(max_length=500)]


class Gift(Record, frozen=True):
    """Whom a gift card is for. With no `email`, it goes to whoever bought it."""

    email: Label | None = None
    name: Label | None = None
    message: Message | None = None
