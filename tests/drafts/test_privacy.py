import pytest

from tests.drafts.steps import EMAIL, draft, mail, refused
from tests.support.market import ADDRESS
from tillwright.runtime.outbox.tasks import tasks

pytestmark = pytest.mark.both_databases


def test_a_customers_drafts_are_exported_and_erased_under_any_email(shop, customer):
    kept = draft(shop)
    theirs = [draft(shop, email=customer.email), draft(shop, email="office@example.com", customer_id=customer.id)]
    shop.drafts.send(theirs[1].id)
    assert mail(shop, "to pay")
    shop.drafts.send(theirs[1].id, message="Still waiting")
    held = shop.privacy.export(customer.email)
    assert [(each.email, each.shipping_address.line1) for each in held.drafts] == [
        (each.email, ADDRESS["line1"]) for each in theirs
    ]
    assert (shop.privacy.erase(customer.email).drafts, shop.drafts.list().items) == (2, [kept])
    with shop.ctx.read() as tx:
        assert "Still waiting" not in str(tx.all(tasks.select()))
    assert mail(shop, "to pay") == []


def test_a_guest_who_is_paying_a_draft_is_erased_only_afterward(market, shop):
    checkout = market.start(draft(shop))
    with refused("unfinished_business"):
        shop.privacy.erase(EMAIL)
    shop.checkout.abandon(checkout.id)
    assert (shop.privacy.erase(EMAIL).drafts, shop.drafts.list().items) == (1, [])
