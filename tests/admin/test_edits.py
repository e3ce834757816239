"""Editing an order, exchanging for other goods, and what the order's page then says."""

import pytest

from tests.support.market import ADDRESS, at_once, key, units
from tillwright.values.dates import format_moment


@pytest.fixture(autouse=True)
def goods(market, shop):
    shirt = market.product("M", 2000, title="Shirt", options={"Size": "Medium"})
    for sku, size, price, stock in (("L", "Large", 2000, 5), ("S", "Small", 1500, 5), ("XL", "Huge", 2000, 0)):
        variant = {"sku": sku, "options": {"Size": size}, "prices": {"GBP": price}, "stock": {"main": stock}}
        shop.products.add_variant(shirt.id, variant)
    market.product("CAP", 500, title="Wool cap")


def page(order):
    return f"/admin/orders/{order.id}"


def editing(clerk, order):
    return clerk.open(page(order)).follow("Edit order")


def add(clerk, words, name):
    return clerk.press("Find", {"q": words}).press(f"Add {name}")


def standing(market, order):
    return [(line.sku, line.units["open"]) for line in market.order(order).lines if "open" in line.units]


def inspected(market, **quantities):
    returns = market.shop.returns
    market.ship(order := market.buy(quantities))
    returned = returns.receive(returns.approve(returns.create(order.id, units(**quantities)).id).id)
    returns.inspect(returned.id, [line | {"outcome": "restock"} for line in units(**quantities)])
    return order


def test_some_of_a_line_are_swapped_and_keep_their_discount(market, owner):
    market.promotion(code="TEN", percent="10")
    editing(owner, order := market.buy({"M": 3}, code="TEN"))
    assert "Huge" not in owner.page.reply.text
    owner.press("Preview", {"item.M.swap": "L", "item.M.swapped": "1"})
    assert "Remove 1 × Shirt, Medium −£18.00 Add 1 × Shirt, Large +£18.00 Difference £0.00" in owner.text
    assert market.order(order).edits == []
    assert owner.press("Confirm").notice == ("The order is changed. It costs the same.", "")
    assert standing(market, order) == [("M", 2), ("L", 1)]
    assert "Edit 1: removed 1 × Shirt, Medium; added 1 × Shirt, Large. It costs the same." in owner.text
    assert "1 removed" in owner.text and "Added by edit 1" in owner.text
    assert "Canceled" not in owner.text and "off what the shopper owes" not in owner.text
    assert "3 × £20.00" in owner.follow("The order as placed").text and "Large" not in owner.text


def test_an_addition_is_paid_for_by_link_or_by_hand(market, shop, owner, hire):
    shop.profile.update({"payment_link_days": 2})
    add(editing(owner, order := market.buy({"M": 1})), "wool", "Wool cap")
    owner.press("Preview", {"add.CAP.quantity": "2", "add.CAP.unit_price": "4", "reason": "By phone"})
    assert "The shopper must pay £8.00 more" in owner.text and "not paid in 2 days" in owner.text
    assert owner.press("Confirm").notice == (
        "The order is changed. It costs £8.00 more. £8.00 is left to pay.",
        "caution",
    )
    link, due = market.order(order).payment_url, market.order(order).edits[0].pay_by
    assert link in owner.text and f"Due by {format_moment(due, shop.profile.get().zone())}" in owner.text
    assert "Total £20.00 Since then Edit 1 +£8.00 Costs now £28.00" in owner.text
    assert "Outstanding £28.00 Of which reserved £20.00 Of which left to pay £8.00" in owner.text
    watcher = hire("read_only").open(page(order))
    assert "£8.00 is left to pay" in watcher.text and "key=" not in watcher.page.reply.text

    colleague = owner.follow("Mark as paid").second_tab()
    assert owner.value("amount") == "8.00"
    assert owner.press("Mark as paid").notice == ("Recorded £8.00. Another payment stands for the other £20.00.", "")
    assert link not in owner.text and "Mark as paid" not in owner.page.links
    assert "Is this another payment?" in colleague.press("Mark as paid").text
    assert "£20.00 is captured first" in owner.press("Pack these").follow("Dispatch").text
    assert owner.press("Dispatch").notice == ("Dispatched.", "")


def test_an_authorization_that_covers_part_is_captured_and_dispatched_for_that_part(market, shop, owner):
    first, second = orders = [market.buy({"M": 1}) for _ in range(2)]
    for order in orders:
        shop.orders.edit(order.id, add=units(CAP=1), idempotency_key=key())
    owner.open(page(first)).press("Capture £20.00 now")
    assert owner.notice == ("Captured £20.00. £5.00 is still outstanding.", "caution")

    owner.open(page(second)).press("Pack these").follow("Dispatch")
    assert "£20.00 is captured first" in owner.text and "although £5.00 is unpaid" in owner.text
    shop.orders.edit(second.id, add=units(CAP=1), idempotency_key=key())
    assert "£10.00 is now unpaid. Nothing was sent" in owner.press("Dispatch", {"allow_unpaid": "on"}).text
    assert owner.press("Dispatch").notice == ("Dispatched. £10.00 is still unpaid.", "caution")


def test_a_cheaper_order_is_charged_less_or_refunded(market, shop, owner):
    editing(owner, order := market.buy({"M": 2})).press("Preview", {"item.M.quantity": "1"})
    assert "The shopper will be charged £20.00 less" in owner.text
    assert owner.press("Confirm").notice == ("The order is changed. It costs £20.00 less.", "")
    shop.orders.capture(order.id)
    assert "£5.00 goes back to the shopper" in editing(owner, order).press("Preview", {"item.M.swap": "S"}).text
    assert owner.press("Confirm").notice == ("The order is changed. Refunded £5.00.", "")
    assert "£5.00 through Stripe" in owner.text and "Succeeded £5.00" in owner.text
    assert "£15.00 £40.00 as placed" in owner.open("/admin/orders").text


def test_the_delivery_is_changed(market, shop, owner):
    shop.locations.update("main", {"pickup": True, "name": "The shop"})
    shop.shipping_methods.create({"code": "fast", "name": "Courier", "prices": {"GBP": 900}})
    editing(owner, order := market.buy({"M": 1})).press("Preview", {"way": "pickup main"})
    assert "Delivery will be by Pick up · The shop" in owner.text
    assert "Pickup The shop" in owner.press("Confirm").text
    assert "would change nothing" in editing(owner, order).press("Preview").text
    owner.press("Preview", {"way": "fast", "shipping_price": "6", "shipping_address.line1": "2 Low Road"})
    assert "Charge for shipping by Courier +£6.00" in owner.text and "will go to Test Shopper, 2 Low Road" in owner.text
    assert "shipping is now Courier, at £6.00; changed the address" in owner.press("Confirm").text
    now = market.order(order)
    assert (now.pickup, now.shipping_address.line1, now.money.to_pay) == (None, "2 Low Road", 600)
    assert "Shipping method Post" in owner.follow("The order as placed").text and ADDRESS["line1"] in owner.text


@pytest.mark.both_databases
def test_an_edit_is_made_once_and_only_as_previewed(market, shop, owner):
    add(editing(owner, order := market.buy({"M": 2})), "cap", "Wool cap").press("Preview")
    stale = editing(owner.second_tab(), order).press("Preview", {"item.M.quantity": "3"})
    shop.skus.update("CAP", {"prices": {"GBP": 700}})
    assert "Nothing was done" in owner.press("Confirm").text and "must pay £7.00 more" in owner.text
    action, fields = owner.page.filled("Confirm")
    replies = at_once([lambda: owner.client.post(action, data=fields, follow_redirects=False)] * 2)
    assert [reply.status_code for reply in replies] == [303, 303]
    assert "The order has changed since you opened this page" in stale.press("Confirm").text
    assert (stale.value("item.M.quantity"), stale.value("item.CAP.quantity")) == ("2", "1")
    assert standing(market, order) == [("M", 2), ("CAP", 1)]


def test_a_bad_edit_is_refused_with_its_cause(market, owner):
    order = market.buy({"M": 2})
    for typed, cause in (
        ({}, "would change nothing"),
        ({"item.M.quantity": "-1"}, "0 or more"),
        ({"item.M.quantity": ""}, "0 or more"),
        ({"item.M.swapped": "1"}, "Choose what to swap"),
        ({"item.M.swap": "L", "item.M.swapped": "3"}, "no more than the quantity"),
        ({"item.M.swap": "L", "item.M.quantity": "6"}, "stock"),
        ({"shipping_address.country": "France", "shipping_address.postal_code": "75001"}, "another country"),
    ):
        assert cause in editing(owner, order).press("Preview", typed).notice[0]
    assert market.order(order).edits == []


@pytest.mark.both_databases
def test_goods_are_found_by_words_or_sku(market, shop, owner):
    shop.skus.update("S", {"active": False})
    editing(owner, market.buy({"CAP": 1}))
    found = owner.press("Preview", {"q": "shirt"}).text  # as Enter does
    assert "Shirt, Large L 5 available £20.00" in found and "Shirt, Huge XL Sold out" in found
    assert "Small" not in found and "change nothing" not in found
    assert "Add Shirt, Huge" not in owner.page.forms[-1]["buttons"]
    assert "Medium" not in owner.press("Find", {"q": "SHIRT lar"}).text and "Large" in owner.text
    assert "Nothing on sale matches" in owner.press("Find", {"q": "large medium"}).text
    add(add(owner, "L", "Shirt, Large"), "L", "Shirt, Large")
    assert owner.value("add.L.quantity") == "2"


@pytest.mark.both_databases
def test_two_lines_of_one_sku_are_told_apart(market, shop, owner):
    order = market.buy({"M": 1}, payment_method="manual")
    shop.orders.edit(order.id, add=[{"sku": "M", "quantity": 5, "unit_price": 300}], idempotency_key=key())
    shop.orders.mark_paid(order.id)
    owner.open(page(order)).follow("Cancel items").press("Preview", {"lines. 1 M": "0", "lines. 2 M": "1"})
    assert "1 × Shirt, Medium (line 2, added at £3.00) (M), not sent yet £3.00" in owner.text
    owner.press("Confirm")
    market.ship(order)
    owner.follow("Refund").press("Preview", {"lines. 2 M": "1"}).press("Confirm")
    owner.follow("Unannounced parcel").press("Preview", {"found. 2 M.restock": "1"}).press("Confirm")
    owner.follow("Start a return").press("Start return", {"lines. 1 M": "1", "lines. 2 M": "1"})
    owner.follow("Approve").press("Approve return").press("Mark received").follow("Inspect").press("Save findings")
    owner.follow("Refund return").press("Preview", {"lines. 1 M": "0"}).press("Confirm")
    assert [refund.paid_out for refund in market.order(order).refunds] == [300] * 4
    assert "(line 1, ordered at £20.00): not refunded" in owner.text


def test_a_return_is_exchanged_for_anything_as_one_difference(market, owner):
    owner.open(page(order := inspected(market, M=2))).follow("Exchange")
    add(owner, "cap", "Wool cap").press("Exchange", {"lines.M": "1", "for.M": "L", "add.CAP.quantity": "5"})
    assert "The shopper must pay £5.00 more" in owner.text and "1 × Shirt, Large is sent at no charge" in owner.text
    assert "Take back 1 × Shirt, Medium −£20.00 Add 5 × Wool cap +£25.00 Difference +£5.00" in owner.text
    assert owner.press("Confirm").notice == ("Exchanged. It costs £5.00 more. £5.00 is left to pay.", "caution")
    assert "Edit 1, an exchange: took back 1 × Shirt, Medium; added 5 × Wool cap" in owner.text
    assert market.order(order).money.refunded == 0

    owner.open(page(inspected(market, M=1))).follow("Exchange")
    assert "Give a quantity to replace, or add" in owner.press("Exchange", {"lines.M": "0"}).text
    assert "£15.00 goes back" in add(owner, "cap", "Wool cap").press("Exchange").text
    assert owner.press("Confirm").notice == ("Exchanged. Refunded £15.00.", "")


def test_an_unpaid_orders_link_is_emailed_while_there_is_something_to_pay(market, shop, owner):
    order = market.buy({"M": 1}, payment_method="manual")
    stale = owner.open(page(order)).second_tab()
    assert "£20.00 is left to pay" in owner.text and order.payment_url in owner.text and "Due by" in owner.text
    shop.jobs.run_due()
    before = len(shop.mail.list().items)
    assert "on its way to shopper@example.com" in owner.press("Email the payment link").notice[0]
    shop.jobs.run_due()
    assert len(mail := shop.mail.list().items) == before + 1 and order.payment_url in mail[0].text
    shop.orders.mark_paid(order.id)
    assert "nothing to pay" in stale.press("Email the payment link").text


def test_an_order_that_lost_its_authorization_is_paid_by_link(market, sandbox, shop, owner):
    order = market.buy({"M": 1})
    shop.ctx.providers["stripe"].void(order.payments[0].reference, key())
    sandbox.deliver_webhooks()
    assert market.order(order).payment_url in owner.open(page(order)).text
    assert "It cannot go until £20.00 has been paid" in owner.press("Pack these").follow("Dispatch").text
    market.pay(market.open_link(order))
    assert "left to pay" not in owner.open(page(order)).text
    assert "by payment link" in owner.text and "The shopper used the payment link for £20.00" in owner.text


def test_an_addition_that_lapsed_is_shown_as_taken_off(market, shop, owner):
    shop.orders.edit((order := market.buy({"M": 1})).id, add=units(CAP=1), idempotency_key=key())
    market.later(days=3, hours=1)
    owner.sign_in("owner@example.com", page(order))
    assert "Edit 1 +£5.00 Canceled or refunded −£5.00 Costs now £20.00" in owner.text
    assert "Added, and not paid for in time" in owner.text and "left to pay" not in owner.text


@pytest.mark.both_databases
def test_staff_keep_notes(market, hire):
    clerk = hire("staff").open(page(order := market.buy({"M": 1})))
    assert "This is required" in clerk.press("Add note", {"text": " "}).text
    assert clerk.press("Add note", {"text": "Ring first"}).notice == ("Note added.", "")
    watcher, other = hire("read_only").open(page(order)), clerk.second_tab()
    assert "Ring first" in watcher.text and "staff@example.com" in watcher.text
    assert "Remove" not in watcher.text and "Add note" not in watcher.text
    assert "Ring first" not in clerk.press("Yes, remove").text
    assert other.press("Yes, remove").notice == ("Nothing was changed. That was already done.", "caution")


def test_the_owner_sets_how_orders_may_change(shop, owner):
    owner.open("/admin/settings").press("Save", {"payment_link_days": "5", "shoppers_change_orders": None})
    assert (shop.profile.get().payment_link_days, shop.profile.get().shoppers_change_orders) == (5, False)


def test_staff_are_told_to_watch_only_for_a_manual_payment(market, shop, owner):
    shop.profile.update({"capture": "checkout"})
    market.product("VASE", 1000)
    by_link, by_hand = market.buy({"VASE": 1}), market.buy({"VASE": 1}, payment_method="manual")
    market.edit(by_link, add=units(VASE=1))
    assert "pays by their link, and that is recorded" in owner.open(f"/admin/orders/{by_link.id}").text
    assert "Watch for the money" in owner.open(f"/admin/orders/{by_hand.id}").text
