"""The email that delivers a gift card. Its code is made here, and is stored only as a hash."""

from tillwright.gift_cards import codes, records
from tillwright.gift_cards.views import state_of
from tillwright.notifications.letters import Letter
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox.events import Event


def delivery(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    card, ending = records.require(tx, event.subject, lock=True), event.data["ending"]
    # A frozen card is sent: it thaws by itself if the shop wins the dispute, and nothing would send it then.
    if card.ending != ending or not card.email or state_of(card, tx.now) not in ("active", "frozen"):
        return None
    values = {
        "card": card,
        "code": codes.mint(tx, card.id, ending),
        "last_day": records.last_moment_before(card.expires_at),
    }
    return Letter("gift_card", card.email, values, card.currency, card_id=card.id)
