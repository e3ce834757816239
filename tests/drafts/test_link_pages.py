"""What a shopper sees who opens a payment link."""

import pytest

from tests.drafts.steps import EMAIL, draft, unpaid_order
from tests.storefront.visitor import address_fields
from tests.support.accessibility import assert_accessible
from tests.support.market import key, link_of, units

MARKUP = "\"'><blink id=planted>"


def follow(visitor, link):
    visitor.open(link.removeprefix(visitor.site))
    return visitor


def pay_and_return(market, visitor, card="4242424242424242"):
    """From the provider's page."""
    return follow(visitor, market.sandbox.pay(str(visitor.page.url), card)["success_url"])


def says(visitor, *phrases):
    assert [phrase for phrase in phrases if phrase not in visitor.text] == [], visitor.text


def test_a_shopper_supplies_what_a_draft_lacks_and_pays_with_a_card_and_a_provider(market, shop, visitor, mug):
    visitor.add(mug, 5)
    made = shop.drafts.create({"lines": [{"sku": "MUG", "quantity": 2, "unit_price": 900}]})
    card = shop.gift_cards.create({"amount": 500, "currency": "GBP"})
    follow(visitor, made.payment_url).submit("/details", address_fields("shipping"), email="nonsense")
    assert (visitor.page.status_code, shop.drafts.get(made.id)) == (422, made)
    visitor.submit("/details", email=EMAIL)
    visitor.submit("/delivery")
    visitor.submit("/gift-cards", code="WRONG")
    assert visitor.page.status_code == 422
    visitor.submit("/gift-cards", code=card.code.lower())
    says(visitor, "1 High Street", "Total £18.00", f"ending in {card.ending}", "Order and pay £13.00")
    visitor.submit("/pay")
    says(pay_and_return(market, visitor), "Thank you")
    (order,) = market.orders()
    assert (order.state, order.email, order.totals.total, shop.gift_cards.get(card.id).balance) == (
        "paid",
        EMAIL,
        1800,
        0,
    )
    assert follow(visitor, made.payment_url).path == f"/orders/{order.id}"
    visitor.open("/cart")
    says(visitor, "£50.00")


def test_a_draft_can_be_collected_unless_its_goods_are_elsewhere(market, shop, visitor):
    shop.locations.update("main", {"pickup": True})
    shop.locations.create({"code": "kiosk", "name": "Kiosk", "pickup": True})
    shop.shipping_methods.create({"code": "fetch", "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
    made = draft(shop, shipping_address=None, shipping_method=None)
    follow(visitor, made.payment_url).submit("/details", receive="collect", name="A Caller")
    visitor.submit("/delivery", {"method": "fetch", "point.fetch": "kiosk"})
    says(visitor, "not available", "Another way to get your order")
    follow(visitor, f"{made.payment_url}?step=delivery").submit("/delivery", {"method": "fetch", "point.fetch": "main"})
    visitor.submit("/pay", payment_method="manual")
    assert [(order.pickup.code, order.name) for order in market.orders()] == [("main", "A Caller")]


def test_only_the_draft_that_was_seen_is_ordered(market, shop, visitor):
    made = draft(shop)
    follow(visitor, made.payment_url)
    shop.drafts.update(made.id, {"lines": [{"sku": "MUG", "quantity": 1, "unit_price": 2000}]})
    visitor.submit("/pay", payment_method="manual")
    says(visitor, "has changed since you opened it", "1 × £20.00")
    shop.skus.adjust_stock("MUG", on_hand=0)
    visitor.submit("/pay", payment_method="manual")
    says(visitor, "cannot be paid for as it is")
    assert ("/pay" not in visitor.page.text, market.orders()) == (True, [])


def test_a_double_click_orders_once_and_thanks_twice(market, shop, visitor):
    target, values = follow(visitor, draft(shop).payment_url).form("/pay")
    for _ in range(2):
        reply = visitor.client.post(target, data=values | {"payment_method": "manual"}, follow_redirects=True)
        assert "Thank you" in reply.text
    assert len(market.orders()) == 1


def test_a_customers_order_is_shown_to_its_payer_and_not_to_the_links_next_reader(market, shop, new_visitor, customer):
    payer, stranger = new_visitor(), new_visitor()
    payer.register()
    made = draft(shop, email=None, customer_id=customer.id)
    follow(stranger, made.payment_url)
    follow(payer, made.payment_url).submit("/pay")
    says(pay_and_return(market, payer), "Thank you", "1 High Street")
    (order,) = market.orders()
    assert order.customer_id == customer.id
    stranger.submit("/pay")
    says(stranger, "already been ordered")
    assert [word for word in (order.id, customer.email, "High Street") if word in stranger.page.text] == []
    another = market.start(market.cart({"MUG": 1}), payment_method="manual")
    says(follow(stranger, f"{made.payment_url}?checkout={another.id}"), "already been ordered")


def test_a_draft_that_cannot_be_paid_says_why(shop, visitor):
    made = draft(shop)
    follow(visitor, made.payment_url)
    shop.drafts.delete(made.id)
    assert visitor.submit("/pay").status_code == 410
    says(visitor, "withdrawn")
    for path in (f"/drafts/{shop.carts.create().id}", "/drafts/none?checkout=chk_none", "/drafts/%E2%82%AC%0A"):
        assert visitor.open(path).status_code == 404
    says(follow(visitor, draft(shop, lines=[]).payment_url), "not ready yet")


def test_a_return_without_a_payment_is_not_called_one(market, shop, visitor):
    checkout = market.start(made := draft(shop))
    says(follow(visitor, f"{made.payment_url}?checkout={checkout.id}"), "not finished", "£20.00")
    shop.drafts.update(made.id, {"lines": units(MUG=1)})
    says(follow(visitor, f"{made.payment_url}?checkout={checkout.id}"), "has closed", "took no payment")


def test_an_unpaid_order_is_paid_by_its_link(market, shop, new_visitor, customer):
    shop.profile.update({"manual_payment_instructions": "Account 12345678", "paypal": True})
    order, visitor, other_tab = unpaid_order(shop, customer_id=customer.id), new_visitor(), new_visitor()
    assert visitor.open(f"/orders/{order.id}/pay?key=wrong").status_code == 404
    assert ("does not work" in visitor.text, "£" in visitor.text) == (True, False)
    visitor.register()
    says(follow(visitor, order.payment_url), "waiting for its payment", "To pay £20.00", "pay by", "Account 12345678")
    assert visitor.page.text.count('name="payment_method"') == 2
    follow(other_tab, order.payment_url)
    visitor.submit("/pay", visitor.button("Pay online"))
    says(pay_and_return(market, visitor), "Thank you for your payment", "£20.00 is reserved")
    other_tab.submit("/pay", other_tab.button("Pay online"))
    says(other_tab, "no new payment was started", "nothing left to pay")
    assert (market.order(order).state, market.order(order).money.authorized) == ("paid", 2000)


def test_an_addition_is_explained_and_a_changed_amount_is_not_charged(market, shop, visitor):
    market.product("JUG", 700, title="Jug")
    order = market.buy({"MUG": 1})
    link = shop.orders.edit(order.id, add=units(JUG=2), idempotency_key=key()).payment_url
    says(follow(visitor, link), "was changed", "2 × Jug", "Paid or reserved -£10.00", "To pay £14.00")
    shop.orders.cancel(order.id, lines=units(JUG=1))
    visitor.submit("/pay", visitor.button("Pay"))
    says(visitor, "was £14.00, and is now £7.00", "1 × Jug")
    market.later(days=shop.profile.get().payment_link_days, minutes=1)
    says(follow(visitor, link), "time to pay has passed", "1 × Jug")


def test_an_order_that_ran_out_of_time_says_so(market, shop, visitor):
    order = unpaid_order(shop)
    market.later(days=15)
    says(follow(visitor, order.payment_url), "is canceled", "not paid for in time")


def test_a_payment_for_an_order_canceled_meanwhile_is_not_thanked_for(market, shop, visitor):
    order = unpaid_order(shop)
    follow(visitor, order.payment_url).submit("/pay", visitor.button("Pay"))
    back = market.sandbox.pay(str(visitor.page.url))["success_url"]
    shop.orders.cancel(order.id)
    says(follow(visitor, back), "is canceled", "We did not take your payment of £20.00")


def test_a_slow_payment_is_said_to_be_processing(market, shop, visitor):
    shop.profile.update({"capture": "checkout"})
    order = unpaid_order(shop)
    follow(visitor, order.payment_url).submit("/pay", visitor.button("Pay"))
    says(pay_and_return(market, visitor, "delayed"), "is processing", "do not pay again")
    assert "expected_amount" not in follow(visitor, order.payment_url).page.text


def test_a_lost_authorization_is_named_as_the_cause(market, shop, visitor):
    order = market.buy({"MUG": 1})
    market.sandbox.dashboard.void(order.payments[0].reference)
    market.later(minutes=10)
    says(follow(visitor, market.order(order).payment_url), "could not take the money", "To pay £10.00")


@pytest.fixture
def links(shop):
    lines = [{"title": MARKUP, "unit_price": 500}, *units(MUG=1)]
    made = draft(shop, lines=lines, note=MARKUP, discount={"amount": 1, "label": MARKUP})
    shop.carts.apply_gift_card(link_of(made), shop.gift_cards.create({"amount": 100, "currency": "GBP"}).code)
    steps = [f"{made.payment_url}?step={step}" for step in ("", "details", "delivery")]
    return [*steps, unpaid_order(shop).payment_url]


def test_no_link_page_is_cached_indexed_or_named_to_another_site(links, visitor):
    for link in links:
        page = follow(visitor, link).page
        assert (page.headers["cache-control"], page.headers["referrer-policy"]) == ("no-store", "same-origin")
        assert ('<meta name="robots" content="noindex">' in page.text, "<blink" in page.text) == (True, False)
    assert "tillwright_cart" not in visitor.client.cookies


def test_link_pages_are_accessible_and_fit_a_phone(links, site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for link in links:
        page.goto(link)
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_draft_is_paid_with_the_second_provider_or_wholly_from_store_credit(market, shop, visitor, customer):
    shop.profile.update({"paypal": True})
    made = draft(shop)
    follow(visitor, made.payment_url).submit("/pay", payment_method="paypal")
    market.sandbox.pay(str(visitor.page.url))
    says(follow(visitor, f"{made.payment_url}?checkout={shop.drafts.get(made.id).checkout_id}"), "Thank you")
    shop.gift_cards.give_credit(customer.id, amount=5000, currency="GBP", reason="Sorry")
    follow(visitor, draft(shop, customer_id=customer.id, use_store_credit=True).payment_url)
    says(visitor, "Review and confirm", "Store credit -£20.00")
    visitor.submit("/pay")
    assert [(order.payment_method, order.state) for order in market.orders()] == [
        ("gift_card", "paid"),
        ("paypal", "paid"),
    ]
