"""An order's page once staff have edited it, and shoppers' own cancellations and corrections."""

import pytest

from tests.after_sale.steps import inspected
from tests.storefront.visitor import address_fields
from tests.support.market import ADDRESS, key, units


@pytest.fixture(autouse=True)
def goods(market, shop):
    variants = [
        {"sku": size, "options": {"Size": size}, "prices": {"GBP": 1000}, "stock": {"main": 20}} for size in "SL"
    ]
    shop.products.create({"title": "Shirt", "variants": variants})
    market.product("HAT", 700, title="Hat")


@pytest.fixture
def edit(shop):
    return lambda order, **changes: shop.orders.edit(order.id, idempotency_key=key(), **changes)


@pytest.fixture
def with_card(market, shop):
    """Buys with a gift card of this amount, and a provider for any rest."""

    def buy(lines, amount):
        card = shop.gift_cards.create({"amount": amount, "currency": "GBP"})
        return market.pay(market.start(shop.carts.apply_gift_card(market.cart(lines).id, card.code))), card

    return buy


def says(visitor, *texts):
    for words in texts:
        assert words in visitor.text


def test_edits_are_told_with_what_is_left_to_pay(market, shop, visitor, edit):
    shop.shipping_methods.create({"code": "fast", "name": "Courier", "prices": {"GBP": 300}})
    visitor.register()
    order = market.buy({"S": 2}, customer_id=shop.customers.list().items[0].id)
    edit(order, remove=units(S=1), add=units(L=1), reason="A difficult customer")
    visitor.open(f"/orders/{order.number}")
    says(visitor, "Removed 1 × Shirt (S) Added 1 × Shirt (L) No change in price", "1 removed", "Total now £20.00")
    assert not any(words in visitor.text for words in ("Refunds", "canceled", "difficult", "to be paid"))

    due = edit(order, add=units(HAT=1), shipping_method="fast").pay_by
    visitor.open(f"/orders/{order.number}")
    says(visitor, "Delivery changed to Courier £10.00 more", "Total as placed £20.00", "Total now £30.00")
    says(visitor, "£10.00 is still to be paid", f"Please pay by {due.day} {due:%b}", "£20.00 reserved")
    assert f'href="/orders/{order.number}/pay"' in visitor.page.text and "key=" not in visitor.page.text
    visitor.open("/account")
    says(visitor, "It was £20.00 as placed", "£10.00 left to pay", "£30.00")


def test_an_addition_is_paid_by_link_or_lapses(market, shop, visitor, edit):
    shop.profile.update({"capture": "checkout"})
    paid, unpaid = market.buy({"S": 1}), market.buy({"S": 1})
    for order in (paid, unpaid):
        edit(order, add=units(HAT=1))
    market.pay(shop.checkout.pay_order(paid.id, expected_amount=700, idempotency_key=key()))
    market.later(days=shop.profile.get().payment_link_days, minutes=1)
    visitor.open(f"/orders/{paid.id}")
    says(visitor, "£10.00 paid £7.00 paid by link", "Total now £17.00")
    says(visitor, "” at checkout £10.00 paid")
    visitor.open(f"/orders/{unpaid.id}")
    says(visitor, "not paid for in time", "Canceled or credited -£7.00 Total now £10.00")
    assert "to be paid" not in visitor.text


def test_an_exchange_for_dearer_goods_leads_to_its_payment_page(market, shop, visitor):
    visitor.register()
    order = market.buy({"HAT": 1}, customer_id=shop.customers.list().items[0].id)
    market.ship(order)
    shop.returns.exchange(inspected(market, order, HAT=1).id, add=units(L=1))
    visitor.open(f"/orders/{order.number}")
    says(visitor, "in an exchange Returned 1 × Hat Added 1 × Shirt (L) £3.00 more", "Pay £3.00 online")
    assert "Refund" not in visitor.text and "Cancel order" not in visitor.text
    visitor.open(f"/orders/{order.number}/pay")
    assert visitor.form("/pay")[1]["expected_amount"] == "300"


def test_each_refund_says_where_it_went(market, visitor, with_card):
    order, card = with_card({"S": 3}, 500)
    market.ship(order)
    market.take_back(order, S=1)
    market.refund(order, amount=200, to="store_credit")
    visitor.open(f"/orders/{order.id}")
    says(visitor, f"£5.00 to the gift card ending in {card.ending}", "£5.00 to what you paid with at Stripe")
    says(visitor, "£2.00 as store credit, whose code comes by email")


def test_a_sku_on_two_lines_is_returned_as_one_kind_of_goods(market, shop, visitor, edit):
    order = market.buy({"S": 1, "HAT": 1})
    edit(order, remove=units(HAT=1), add=[{"sku": "S", "quantity": 1, "unit_price": 600}])
    market.ship(order)
    visitor.open(f"/orders/{order.id}")
    says(visitor, "On its way 2 × Shirt (S)")
    visitor.open(f"/orders/{order.id}/return")
    assert visitor.text.count("Shirt") == 1 and "Up to 2" in visitor.text
    visitor.submit("/return", {"quantity.S": 2})
    says(visitor, "Requested 2 × Shirt (S)")
    assert len({line.line for line in market.order(order).returns[0].lines}) == 2


@pytest.mark.parametrize(
    ("on_card", "capture", "promised"),
    [
        (2000, "dispatch", "£20.00 goes back to the gift card that paid. Cancel"),
        (500, "dispatch", "£5.00 goes back to the gift card that paid. The £15.00 that is reserved will not be"),
        (500, "checkout", "£5.00 goes back to the gift card that paid. £15.00 is refunded the way you paid it."),
    ],
)
def test_canceling_does_with_the_money_what_it_said(market, shop, visitor, with_card, on_card, capture, promised):
    shop.profile.update({"capture": capture})
    order, card = with_card({"S": 2}, on_card)
    visitor.open(f"/orders/{order.id}/cancel?key={market.key_of(order)}")
    says(visitor, "2 × Shirt (S)", promised)
    target, values = visitor.form("/cancel")
    for _ in range(2):
        visitor.page = visitor.client.post(target, data=values, follow_redirects=True)
        assert visitor.notice == ("good", "Your order is canceled.")
    money = market.order(order).money
    assert (shop.gift_cards.get(card.id).balance, money.captured - money.refunded) == (on_card, 0)
    assert "Cancel order" not in visitor.text and "You have not been charged" not in visitor.text


def test_cards_already_issued_are_not_canceled(market, visitor):
    market.product("GIFT", 2500, stock={}, title="Voucher", gift_card=True)
    order = market.buy({"S": 1, "GIFT": 1})
    visitor.open(f"/orders/{order.id}/cancel?key={market.key_of(order)}")
    says(visitor, "are not canceled: 1 × Voucher", "£10.00 is refunded")
    visitor.submit("/cancel")
    assert visitor.notice == ("good", "The rest of your order is canceled.")


def test_an_order_paid_by_hand_is_canceled_only_by_staff_who_can_hand_it_back(market, shop, visitor, http):
    order = market.buy({"S": 1}, payment_method="manual")
    visitor.open(f"/orders/{order.id}/cancel?key={market.key_of(order)}")
    says(visitor, "You will no longer have £10.00 to pay")
    shop.orders.mark_paid(order.id)
    visitor.submit("/cancel")
    assert "get in touch" in visitor.notice[1] and "Cancel order" not in visitor.text
    assert (
        http.post(f"/api/store/orders/{order.id}/cancel", json={"key": market.key_of(order)}).json()["code"]
        == "paid_by_hand"
    )
    assert market.order(order).state == "paid"


@pytest.mark.parametrize("action", ["/cancel", "/address"])
def test_a_stale_page_changes_nothing_and_says_why(market, shop, visitor, edit, action):
    order, moved = market.buy({"S": 2}), address_fields("address", line1="2 Low Street")
    visitor.open(f"/orders/{order.id}{action}?key={market.key_of(order)}")
    edit(order, remove=units(S=1))
    visitor.submit(action, moved)
    says(visitor, "This order has changed since that page was opened")
    shop.shipments.create(order.id)
    visitor.submit(action, moved)
    assert "We have already packed this order" in visitor.notice[1]
    assert "Cancel order" not in visitor.text and "Correct the address" not in visitor.text
    after = market.order(order)
    assert (after.state, after.shipping_address.line1) == ("paid", ADDRESS["line1"])


def test_an_address_is_corrected_within_its_country(market, visitor):
    order = market.buy({"S": 1})
    visitor.open(f"/orders/{order.id}/address?key={market.key_of(order)}")
    assert visitor.submit("/address", {"address.postal_code": "12"}).status_code == 422
    visitor.submit("/address", address_fields("address", country="FR", postal_code="75001"))
    says(visitor, "another country")
    visitor.submit("/address", address_fields("address", line1="2 Low Street"))
    says(visitor, "Your order will go to the address below", "2 Low Street")
    assert market.order(order).shipping_address.line1 == "2 Low Street"


@pytest.mark.parametrize("action", ["/cancel", "/address"])
def test_a_customers_order_is_not_changed_after_they_sign_out(market, shop, visitor, action):
    visitor.register()
    order = market.buy({"S": 1}, customer_id=shop.customers.list().items[0].id)
    visitor.open(f"/orders/{order.id}{action}")
    target, values = visitor.form(action)
    visitor.open("/account")
    visitor.submit("/account/sign-out")
    reply = visitor.client.post(target, data=values | address_fields("address", line1="2 Low Street"))
    after = market.order(order)
    assert "/account/sign-in" in reply.headers["location"]
    assert (after.state, after.shipping_address.line1) == ("paid", ADDRESS["line1"])
