"""What is sent when, as a sandbox shop shows it."""

import re

import pytest

from tests.support.market import ADDRESS, at_once, units
from tillwright import notifications
from tillwright.errors import InvalidInput, NotFound


@pytest.fixture(autouse=True)
def goods(market):
    market.product("MUG", 1000, title="Mug <i>")


@pytest.fixture
def new_mail(shop):
    """Runs the jobs, and gives what was sent since the last call, oldest first."""
    seen = set()

    def read():
        shop.jobs.run_due()
        fresh = [message for message in shop.mail.list(limit=250).items if message.id not in seen]
        seen.update(message.id for message in fresh)
        return fresh[::-1]

    return read


def subjects(messages):
    return [message.subject for message in messages]


def token_in(message):
    return re.search(r"token=([\w.]+)", message.text)[1]


@pytest.mark.both_databases
def test_an_orders_life(market, shop, new_mail):
    shop.profile.update({"storefront_url": "https://front.example.com/"})
    order = market.buy({"MUG": 3})
    (confirmation,) = new_mail()
    assert (confirmation.to, confirmation.subject) == ("shopper@example.com", "Order #1001 confirmed")
    assert f'href="https://front.example.com/orders/{order.id}?key={market.key_of(order)}"' in confirmation.html
    assert "Mug &lt;i&gt;" in confirmation.html
    assert "How to pay" not in confirmation.text

    shop.orders.cancel(order.id, lines=units(MUG=1), reason="A note for staff")
    (canceled,) = new_mail()
    assert canceled.subject == "Part of order #1001 was canceled"
    assert "£10.00 less" in canceled.text
    assert "A note for staff" not in canceled.text

    shipment = shop.shipments.create(order.id)
    shop.shipments.update_tracking(shipment.id, {"tracking_number": "T0"})
    shop.shipments.dispatch(shipment.id, tracking_number="T1", tracking_url="https://example.com/T1")
    (dispatched,) = new_mail()
    assert "2 x Mug <i>" in dispatched.text
    assert "Track your parcel: https://example.com/T1" in dispatched.text
    shop.shipments.update_tracking(shipment.id, {"tracking_number": "T2"})
    assert subjects(new_mail()) == ["New tracking for order #1001"]

    returned = shop.store.request_return(order.id, units(MUG=1))
    shop.returns.approve(returned.id, label_url="https://example.com/label", reply="Pack it well")
    shop.returns.receive(returned.id)
    shop.returns.inspect(returned.id, [{"sku": "MUG", "quantity": 1, "outcome": "restock"}])
    shop.returns.refund(returned.id)
    steps = new_mail()
    assert subjects(steps) == [
        "We have your return request (order #1001)",
        "Your return is approved (order #1001)",
        "Your return has arrived (order #1001)",
        "Refund of £10.00 for order #1001",
    ]
    assert "https://example.com/label" in steps[1].text
    assert "Pack it well" in steps[1].text

    shop.returns.reject(shop.returns.create(order.id, units(MUG=1)).id, reply="It was used")
    (rejected,) = new_mail()
    assert "It was used" in rejected.text
    assert shop.mail.get(confirmation.id) == confirmation


@pytest.mark.both_databases
def test_webhook_and_return_page_together_give_one_email(market, shop, sandbox, site, new_mail):
    checkout = market.start(market.cart({"MUG": 1}))
    sandbox.pay(checkout.payment_url, "4242424242424242")
    at_once([sandbox.deliver_webhooks, *[lambda: shop.checkout.confirm(checkout.id)] * 3])
    at_once([shop.jobs.run_due] * 3)
    assert subjects(new_mail()) == ["Order #1001 confirmed"]


def test_canceling_says_what_happens_to_the_money(market, shop, new_mail):
    unpaid, paid = market.buy({"MUG": 1}), market.buy({"MUG": 1})
    shop.orders.capture(paid.id)
    new_mail()
    shop.orders.cancel(unpaid.id)
    assert "You have not been charged" in new_mail()[0].text
    shop.orders.cancel(paid.id)
    canceled, refunded = new_mail()
    assert (canceled.subject, refunded.subject) == ("Order #1002 was canceled", "Refund of £10.00 for order #1002")
    assert "We are refunding £10.00" in canceled.text


def test_ready_for_pickup(market, shop, new_mail):
    shop.locations.update("main", {"pickup": True, "address": ADDRESS | {"line1": "9 Counter Lane"}})
    shop.shipping_methods.create({"code": "collect", "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
    order = market.buy({"MUG": 1}, shipping_method="collect", pickup_point="main")
    shop.shipments.collect(shop.orders.mark_ready(order.id).id)
    messages = new_mail()
    assert subjects(messages) == ["Order #1001 confirmed", "Order #1001 is ready for pickup"]
    assert all("9 Counter Lane" in message.text for message in messages)


def test_alerts_go_to_the_shops_own_address_if_it_has_one(market, shop, new_mail):
    def lose_a_parcel():
        shipment = market.ship(market.buy({"MUG": 1}))
        new_mail()
        shop.shipments.lose(shipment.id)
        return shipment.order_id, new_mail()

    assert lose_a_parcel()[1] == []
    shop.profile.update({"email": "owner@example.com"})
    order_id, (alert,) = lose_a_parcel()
    assert (alert.to, alert.subject) == ("owner@example.com", "Needs attention: parcel lost (order #1002)")
    assert f"/admin/orders/{order_id}" in alert.text


def test_the_shop_hears_of_a_new_order_unless_it_asks_not_to(market, shop, new_mail):
    shop.profile.update({"email": "owner@example.com"})
    order = market.buy({"MUG": 2})
    (told,) = (message for message in new_mail() if message.to == "owner@example.com")
    assert told.subject.startswith("New order #1001: £")
    assert "2 × " in told.text and f"/admin/orders/{order.id}" in told.text
    shop.profile.update({"new_order_emails": False})
    market.buy({"MUG": 1})
    assert [message.to for message in new_mail()] == ["shopper@example.com"]


def test_a_verification_link_works_and_read_only_keys_cannot_see_it(shop, admin, new_mail):
    session = shop.accounts.register("member@example.com", "a long password")
    (message,) = new_mail()
    token, reader = token_in(message), {"Authorization": f"Bearer {shop.keys.create('reader', scope='read').key}"}
    listed = admin.get("/mail", params={"limit": 1}, headers=reader).text
    assert "/account/verify?token=hidden" in listed
    assert token not in listed
    assert admin.post(f"/mail/{message.id}/open", headers=reader).status_code == 403
    assert token in admin.post(f"/mail/{message.id}/open").json()["text"]
    assert shop.accounts.verify_email(shop.accounts.authenticate(session.token).id, token).email_verified


@pytest.mark.both_databases
def test_sandbox_mail_is_paged_erased_and_forgotten(market, shop, new_mail):
    for email in ("First@example.com", "second@example.com", "third@example.com"):
        market.ship(market.buy({"MUG": 1}, email=email))
    everything = new_mail()[::-1]
    page = shop.mail.list(limit=4)
    assert page.items + shop.mail.list(cursor=page.next_cursor).items == everything
    with shop.ctx.write() as tx:
        notifications.erase(tx, "first@Example.com")
    assert sorted(m.to for m in shop.mail.list().items) == ["second@example.com"] * 2 + ["third@example.com"] * 2
    market.later(days=8)
    with pytest.raises(NotFound):
        shop.mail.get(everything[0].id)


def test_no_cart_reminders_by_default(market, new_mail):
    market.cart({"MUG": 1})
    market.later(hours=5)
    assert new_mail() == []


@pytest.mark.both_databases
def test_a_left_cart_is_mentioned_once(market, shop, new_mail):
    shop.profile.update({"abandoned_cart_emails": True})
    cart = market.cart({"MUG": 1}, email="left@example.com")
    market.cart({"MUG": 2}, email="bought@example.com")
    market.buy({"MUG": 1}, email="bought@example.com", payment_method="manual")
    market.cart({}, email="empty@example.com", shipping_method=None)
    market.product("GONE", 100)
    market.cart({"GONE": 1}, email="gone@example.com")
    shop.skus.update("GONE", {"active": False})
    new_mail()
    market.later(hours=3)
    assert new_mail() == []
    market.later(hours=2)
    (reminder,) = new_mail()
    assert reminder.to == "left@example.com"
    linked = shop.carts.get(re.search(r"/cart/resume\?cart=(\w+)", reminder.text)[1])
    assert [line.sku for line in linked.lines] == [line.sku for line in cart.lines]
    assert (linked.email, linked.shipping_address) == (None, None)
    assert cart.id not in reminder.text + reminder.html
    market.later(days=8)
    shop.carts.add_line(cart.id, "MUG", 1)
    market.later(hours=5)
    assert new_mail() == []


@pytest.mark.both_databases
@pytest.mark.parametrize("ending", ["ordered", "ordered in part", "emptied"])
def test_a_customer_is_reminded_of_each_cart_they_leave(market, shop, new_mail, ending):
    def reminded_after_adding(sku):
        market.later(days=8)
        new_mail()
        shop.carts.add_line(cart.id, sku, 1, **owner)
        market.later(hours=5)
        return subjects(new_mail()) == ["You left something in your cart"]

    shop.profile.update({"abandoned_cart_emails": True})
    market.product("JUG", 500, stock=1)
    owner = {"customer_id": shop.customers.create({"email": "shopper@example.com"}).id}
    cart = market.cart({"JUG": 2 if ending == "ordered in part" else 1}, **owner)
    assert reminded_after_adding("MUG")
    assert not reminded_after_adding("MUG")
    cart = shop.carts.get(cart.id, **owner)
    if ending == "emptied":
        for line in cart.lines:
            shop.carts.remove_line(cart.id, line.id, **owner)
    else:
        market.start(cart, payment_method="manual", if_short="ship_available", **owner)
    assert reminded_after_adding("MUG")
    assert not reminded_after_adding("MUG")


def test_many_carts_cannot_flood_an_address_and_customers_are_reminded_too(market, shop, new_mail):
    shop.profile.update({"abandoned_cart_emails": True})
    for _ in range(3):
        market.cart({"MUG": 1})
    shop.carts.create(lines=units(MUG=1), customer_id=shop.customers.create({"email": "member@example.com"}).id)
    market.later(hours=5)
    assert sorted(message.to for message in new_mail()) == ["member@example.com", "shopper@example.com"]


def test_unsubscribing_stops_reminders_and_nothing_else(market, shop, http, new_mail):
    def reminders():
        market.later(days=8)
        market.cart({"MUG": 1})
        market.later(hours=5)
        return new_mail()

    shop.profile.update({"abandoned_cart_emails": True})
    token = token_in(reminders()[0])
    with pytest.raises(InvalidInput):
        shop.mail.unsubscribe(token[:-1])
    opened = http.get("/api/store/unsubscribe", params={"token": token})
    assert opened.headers["location"].endswith(f"/unsubscribe?token={token}")
    assert len(reminders()) == 1
    clicked = http.post("/api/store/unsubscribe", params={"token": token}, data={"List-Unsubscribe": "One-Click"})
    assert clicked.status_code == 204
    assert reminders() == []
    market.buy({"MUG": 1}, payment_method="manual")
    assert len(new_mail()) == 1


def test_nothing_is_sent_about_an_erased_shoppers_order(market, shop, new_mail):
    order = market.buy({"MUG": 1})
    shop.shipments.deliver(market.ship(order).id)
    shop.privacy.erase(order.email)
    market.refund(order, amount=100)
    assert new_mail() == []
