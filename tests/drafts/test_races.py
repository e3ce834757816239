"""Staff act on a draft while its link is being paid."""

from functools import partial

import pytest

from tests.drafts.steps import draft, refused
from tests.support.market import at_once, units
from tillwright.errors import Refusal
from tillwright.sandbox.errors import SandboxError

pytestmark = pytest.mark.both_databases
ACTS = {
    "edit": lambda shop, made: shop.drafts.update(made.id, {"lines": units(MUG=3)}),
    "delete": lambda shop, made: shop.drafts.delete(made.id),
    "place": lambda shop, made: shop.drafts.place(made.id, expected_total=made.totals.total),
}


def try_to_pay(market, checkout):
    try:
        market.sandbox.pay(checkout.payment_url)
    except SandboxError:
        return False
    return market.shop.checkout.confirm(checkout.id).state == "completed"


def updates(shop):
    shop.jobs.run_due()
    return [event.type for event in shop.events.feed(limit=250).items].count("draft.updated")


@pytest.mark.parametrize("act", ACTS)
def test_an_open_payment_page_is_closed_first(market, shop, act):
    checkout = market.start(made := draft(shop))
    assert shop.drafts.update(made.id, {"lines": made.given_lines}).checkout_id == checkout.id
    ACTS[act](shop, made)
    assert not try_to_pay(market, checkout)
    assert (market.stock("MUG"), updates(shop)) == ((10, 0, 2 * (act == "place")), int(act == "edit"))


@pytest.mark.parametrize("act", ACTS)
def test_a_payment_that_the_shop_had_not_heard_of_wins(market, shop, act):
    market.sandbox.pay(market.start(made := draft(shop)).payment_url)
    with refused("already_paid"):
        ACTS[act](shop, made)
    (order,) = market.orders()
    assert (order.state, order.totals.total, updates(shop)) == ("paid", 2000, 0)
    assert shop.drafts.get(made.id).order_id == order.id


@pytest.mark.parametrize("act", ACTS)
def test_staff_or_the_payment_wins_and_never_both(market, shop, act):
    shop.skus.adjust_stock("MUG", on_hand=100)
    ordered = 0
    for _ in range(4):
        checkout = market.start(made := draft(shop))
        paid, outcome = at_once([partial(try_to_pay, market, checkout), partial(ACTS[act], shop, made)])
        assert paid == isinstance(outcome, Refusal)
        ordered += paid or act == "place"
    assert (len(market.orders()), market.stock("MUG"), shop.audit.run().faults) == (ordered, (100, 0, 2 * ordered), [])


def test_a_draft_is_ordered_once(market, shop):
    made = draft(shop)
    at_once([partial(ACTS["place"], shop, made), partial(market.start, made, payment_method="manual")] * 4)
    assert (len(market.orders()), market.stock("MUG")) == (1, (10, 0, 2))


def test_of_two_changes_to_one_version_one_is_kept(shop):
    made = draft(shop)
    changes = [{"lines": units(MUG=n), "expected_version": made.version} for n in (3, 4, 5)]
    outcomes = at_once(partial(shop.drafts.update, made.id, each) for each in changes)
    assert [each for each in outcomes if not isinstance(each, Refusal)] == [shop.drafts.get(made.id)]


def test_no_draft_is_left_for_a_customer_who_is_being_erased(shop):
    for n in range(6):
        customer, made = shop.customers.create({"email": f"gone{n}@example.com"}), draft(shop)
        theirs = {"customer_id": customer.id, "email": "office@example.com"}
        calls = [partial(shop.drafts.update, made.id, theirs), partial(shop.drafts.create, theirs)]
        at_once([*calls, partial(shop.privacy.erase, customer.email)])
    assert {each.customer_id for each in shop.drafts.list().items} <= {None}
