import pytest

from tests.gift_cards.looking import CODE, is_stored
from tests.notifications.conftest import inbox, live, open_live, smtp_server, stack  # noqa: F401
from tillwright.errors import Conflict
from tillwright.gift_cards import issuing

CARD = {"amount": 500, "currency": "GBP", "email": "friend@example.com"}


def test_a_card_arrives_after_the_mail_server_was_busy(live, inbox):  # noqa: F811
    inbox.refused.add(CARD["email"])
    card = live.shop.gift_cards.create(CARD)
    live.shop.jobs.run_due()
    inbox.refused.clear()
    live.clock.advance(minutes=1)
    live.shop.jobs.run_due()
    (message,) = inbox.messages
    code = CODE.search(message.get_body("plain").get_content())[0]
    assert (live.shop.gift_cards.find(code).id, is_stored(live.shop, code)) == (card.id, False)


def test_with_no_mail_server_staff_are_refused_and_a_sold_card_is_not_forgotten(open_live, clock):  # noqa: F811
    shop = open_live(None).shop
    with pytest.raises(Conflict, match="cannot send email"):
        shop.gift_cards.create(CARD)
    with shop.ctx.write() as tx:
        issuing.issue_sold(tx, order_id="ord_1", line="CARD", name="", sender="", message="", **CARD)
    for _ in range(20):
        shop.jobs.run_due()
        clock.advance(hours=7)
    (task,) = shop.jobs.dead_tasks().items
    assert "TILLWRIGHT_SMTP_URL" in task.last_error
