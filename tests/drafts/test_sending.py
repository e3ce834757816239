"""Emailing a draft's link, and an order's."""

from dataclasses import replace

import msgspec
import pytest

from tests.drafts.steps import EMAIL, draft, mail, refused, unpaid_order
from tests.support.market import at_once, key, units
from tillwright import Settings, Shop


def test_a_drafts_email_has_its_goods_the_message_and_the_link(shop):
    made = draft(shop, discount={"amount": 150, "label": "Goodwill"})
    assert shop.drafts.send(made.id, message="As <b>agreed</b>.").link_sent_at is None
    (sent,) = mail(shop, "ready to pay")
    assert shop.drafts.get(made.id).link_sent_at == sent.sent_at
    assert sent.to == EMAIL
    for words in ("2 x Mug", "Goodwill: -£1.50", "Total: £18.50", "As <b>agreed</b>.", made.payment_url):
        assert words in sent.text
    assert "As &lt;b&gt;agreed" in sent.html
    assert b"agreed" not in msgspec.json.encode(shop.events.feed(limit=250))


def test_an_orders_email_says_what_is_owed_and_why(market, shop):
    market.product("JUG", 700, title="Jug")
    order = market.buy({"MUG": 1})
    edit = shop.orders.edit(order.id, add=units(JUG=1), idempotency_key=key())
    shop.orders.send_payment_link(str(order.number), message="For the jug")
    (sent,) = mail(shop, f"£7.00 to pay on order #{order.number}")
    for words in (
        "For the jug",
        "was changed",
        "1 x Jug",
        "£17.00, of which £10.00",
        "Please pay £7.00 by",
        edit.payment_url,
    ):
        assert words in sent.text


@pytest.mark.both_databases
def test_a_key_sends_one_email_however_often_it_comes(shop):
    made, order = draft(shop), unpaid_order(shop)
    calls = [
        lambda: shop.drafts.send(made.id, idempotency_key="a"),
        lambda: shop.orders.send_payment_link(order.id, idempotency_key="a"),
    ]
    assert [result.id for result in at_once(calls * 3)] == [made.id, order.id] * 3
    assert (len(mail(shop, "ready to pay")), len(mail(shop, "to pay on order"))) == (1, 1)
    with refused("idempotency_key_reused"):
        shop.drafts.send(made.id, message="Another", idempotency_key="a")
    shop.orders.mark_paid(order.id)
    assert shop.orders.send_payment_link(order.id, idempotency_key="a").money.to_pay == 0


def test_a_link_that_could_not_be_paid_is_not_sent(market, shop):
    with refused("nothing_to_pay"):
        shop.orders.send_payment_link(market.buy({"MUG": 1}).id)
    for code, changes in (
        ("nothing_to_pay", {"lines": []}),
        ("email_required", {"email": None}),
        ("out_of_stock", {"lines": units(MUG=11)}),
    ):
        with refused(code):
            shop.drafts.send(draft(shop, **changes).id)
    shop.drafts.place((made := draft(shop)).id, expected_total=2000)
    with refused("already_paid"):
        shop.drafts.send(made.id)
    assert mail(shop, "to pay") == []


def test_an_email_that_is_overtaken_is_dropped(shop):
    deleted, readdressed, order = draft(shop), draft(shop), unpaid_order(shop)
    for each in (deleted, readdressed):
        shop.drafts.send(each.id)
    shop.orders.send_payment_link(order.id)
    shop.drafts.delete(deleted.id)
    shop.drafts.update(readdressed.id, {"email": "other@example.com"})
    shop.orders.mark_paid(order.id)
    assert mail(shop, "to pay") == []
    assert shop.jobs.dead_tasks().items == []


def test_a_shop_that_cannot_send_a_link_says_what_it_lacks(shop, tmp_path):
    lost = Shop(replace(shop.ctx, settings=msgspec.structs.replace(shop.ctx.settings, public_url=None)))
    with refused("no_shop_address", "TILLWRIGHT_PUBLIC_URL"):
        lost.orders.send_payment_link(unpaid_order(shop).id)
    settings = Settings(public_url="https://shop.example.com")
    with Shop.create(f"sqlite:///{tmp_path}/live.db", currency="GBP", country="GB", settings=settings) as live:
        made = live.drafts.create({"email": EMAIL, "lines": [{"title": "Repair", "unit_price": 500}]})
        with refused("no_payment_method"):
            live.drafts.send(made.id)
        live.profile.update({"manual_payment": True})
        with refused("email_not_configured", "TILLWRIGHT_SMTP_URL"):
            live.drafts.send(made.id)


def test_both_are_sent_through_the_api(shop, admin):
    once = {"Idempotency-Key": "k"}
    for path in [f"/drafts/{draft(shop).id}/send", f"/orders/{unpaid_order(shop).id}/payment-link"] * 2:
        assert admin.post(path, json={"message": "By the API"}, headers=once).status_code == 200
    assert ["By the API" in each.text for each in mail(shop, "to pay")] == [True, True]
