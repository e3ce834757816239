"""Staff change whether and how a card can be used. Its balance stays as it is."""

from datetime import datetime
from typing import Annotated

from msgspec.structs import asdict

from tillwright import profile
from tillwright.errors import Conflict, InvalidInput, WrongState
from tillwright.gift_cards import codes, issuing, ledger, records
from tillwright.gift_cards.records import StoredCard, gift_cards
from tillwright.gift_cards.types import GiftCardDetails
from tillwright.gift_cards.views import GiftCard, state_of, view
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.addresses import check_email
from tillwright.values.fields import IdempotencyKey, Label


class CardWithCode(GiftCard, frozen=True, kw_only=True):
    code: str | None = None  # None in a repeat, if its code has been replaced since


def update(ctx: Context, card_id: str, changes: Annotated[Changes, PatchOf(GiftCardDetails)]) -> GiftCard:
    """Changes when a card expires, or staff's note on it."""
    with ctx.write() as tx:
        card = records.require(tx, card_id, lock=True)
        if changed := {field: value for field, value in changes.items() if value != getattr(card, field)}:
            check_expiry(tx, changed.get("expires_at"))
            tx.update(gift_cards, card.id, **changed)
            events.record(tx, "gift_card.updated", card.id, fields=sorted(changed))
        return view(records.require(tx, card_id), tx.now)


def disable(ctx: Context, card_id: str) -> GiftCard:
    """Stops a card being used. A checkout that already holds part of it can still be paid."""
    return _set_disabled(ctx, card_id, True)


def enable(ctx: Context, card_id: str) -> GiftCard:
    """Lets a disabled card be used again."""
    return _set_disabled(ctx, card_id, False)


def _set_disabled(ctx: Context, card_id: str, disabled: bool) -> GiftCard:
    with ctx.write() as tx:
        if records.require(tx, card_id, lock=True).disabled != disabled:
            tx.update(gift_cards, card_id, disabled=disabled)
            events.record(tx, "gift_card.disabled" if disabled else "gift_card.enabled", card_id)
        return view(records.require(tx, card_id), tx.now)


def replace_code(ctx: Context, card_id: str) -> CardWithCode:
    """Gives a card a new code, which is shown only now. Its earlier ones stop working."""
    with ctx.write() as tx:
        return with_code(tx, _without_codes(tx, records.require(tx, card_id, lock=True)))


def send(
    ctx: Context, card_id: str, *, email: Label | None = None, idempotency_key: IdempotencyKey | None = None
) -> GiftCard:
    """Emails a new code, by default to the card's recipient. Its earlier ones stop working."""
    once = Once(card_id, idempotency_key, ("send", email))
    with ctx.write() as tx:
        card = records.require(tx, card_id, lock=True)
        if once.recall(tx) is None:
            if (to := email or card.email) is None:
                raise InvalidInput("This card has no recipient. Give an `email`.", field="email")
            if (state := state_of(card, tx.now)) != "active":
                raise WrongState(f"This card is {state}, so it would be of no use to its recipient.")
            tx.update(gift_cards, card.id, email=recipient(ctx, tx, to))
            ledger.request_email(tx, _without_codes(tx, card))
            once.remember(tx, card.id)
        return view(records.require(tx, card_id), tx.now)


def _without_codes(tx: Tx, card: StoredCard) -> StoredCard:
    """The new ending tells whatever was begun with an earlier code that it no longer stands."""
    codes.revoke_all(tx, card.id)
    tx.update(gift_cards, card.id, ending=codes.new_ending(unlike=card.ending))
    events.record(tx, "gift_card.code_replaced", card.id)
    return records.require(tx, card.id)


def with_code(tx: Tx, card: StoredCard) -> CardWithCode:
    assert card.ending
    return CardWithCode(**asdict(view(card, tx.now)), code=codes.mint(tx, card.id, card.ending))


def check_expiry(tx: Tx, expires_at: datetime | None) -> None:
    if expires_at and expires_at <= tx.now:
        raise InvalidInput("That time has already passed.", field="expires_at")
    if expires_at and expires_at.year >= issuing.NEVER:
        raise InvalidInput("That is too far off. Leave it out for a card that never expires.", field="expires_at")


def recipient(ctx: Context, tx: Tx, email: str) -> str:
    address = check_email(email).lower()
    if not (profile.current(tx).sandbox or ctx.settings.smtp_url):
        message = "The shop cannot send email until TILLWRIGHT_SMTP_URL is set. Hand over the code yourself."
        raise Conflict(message, code="email_not_configured", field="email")
    return address
