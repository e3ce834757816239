from contextlib import nullcontext

import pytest

from tests.after_sale.steps import balance, committed_at, inspected, intent, nothing_written, operations, refused
from tests.support.market import ADDRESS, at_once, key, units
from tillwright.errors import Refusal

ELSEWHERE = ADDRESS | {"line1": "2 Low Road"}


def open_units(market, order):
    return [(line.sku, line.units["open"]) for line in market.order(order).lines if line.units.get("open")]


@pytest.fixture
def vat(shop):
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})


@pytest.mark.both_databases
@pytest.mark.parametrize("included", [False, True])
def test_a_size_swap_keeps_the_discount_and_moves_no_money(market, shirts, vat, included):
    market.shop.profile.update({"prices_include_tax": included})
    market.promotion(code="OFF", amounts={"GBP": 1001})
    order = market.buy({"S": 3}, code="OFF")
    seen = market.shop.orders.preview_edit(order.id, remove=units(S=1), add=units(M=1))
    edit = market.edit(order, remove=units(S=1), add=units(M=1), expected_fingerprint=seen.fingerprint)
    assert (seen.difference, edit.difference, edit.payment_url, edit.added[0].swapped_for) == (0, 0, None, "S")
    assert (edit.added[0].total, edit.added[0].tax) == (edit.removed[0].amount, edit.removed[0].tax)
    after = market.order(order)
    assert (after.totals, after.money, after.state) == (order.totals, order.money, "paid")
    assert (market.stock("S"), market.stock("M")) == ((3, 0, 2), (3, 0, 1))
    market.ship(order)
    assert market.take_back(order, M=1).paid_out == edit.added[0].total
    market.take_back(order, S=2)
    assert balance(market) == 0


def test_added_goods_take_todays_price_and_tax_and_no_promotion(market, vat, paid):
    market.promotion(percent="50")
    market.shop.skus.update("A", {"prices": {"GBP": 1500}})
    edit = market.edit(paid, add=[*units(A=1), {"sku": "A", "quantity": 2, "unit_price": 100}])
    assert [(line.unit_price, line.total) for line in edit.added] == [(1500, 1800), (100, 240)]
    after = market.order(paid)
    assert (edit.difference, after.money.total, after.money.to_pay, after.totals.total) == (2040, 5640, 2040, 3600)
    assert len({line.id for line in after.lines}) == 3
    assert market.shop.orders.preview_cancellation(paid.id, lines=units(A=1)).amount == 1200
    newest = [{"sku": "A", "line": edit.added[1].id}]
    assert market.shop.orders.cancel(paid.id, lines=newest).amount == 120


def test_less_lowers_the_capture_and_more_uses_what_is_left_of_it(market, paid):
    market.product("B", 700)
    assert market.edit(paid, remove=units(A=1)).paid_out == 0
    edit = market.edit(paid, add=units(B=1))
    assert (edit.difference, edit.to_pay, edit.payment_url, market.order(paid).state) == (700, 0, None, "paid")
    market.ship(paid)
    assert (operations(market, paid), balance(market)) == ([("capture", 2700, "succeeded")], 2700)


def test_after_capture_only_the_difference_is_refunded(market, paid):
    market.product("B", 700)
    market.shop.orders.capture(paid.id)
    edit = market.edit(paid, remove=units(A=3), add=units(B=1))
    assert (edit.difference, edit.paid_out, balance(market), market.order(paid).state) == (-2300, 2300, 700, "paid")


def test_a_unit_can_be_repriced_when_it_is_the_last_one(market):
    market.product("LAST", 1000, stock=1)
    order = market.buy({"LAST": 1})
    market.shop.shipments.create(order.id)
    edit = market.edit(order, remove=units(LAST=1), add=[{"sku": "LAST", "unit_price": 800}])
    assert (edit.difference, market.stock("LAST"), open_units(market, order)) == (-200, (1, 0, 1), [("LAST", 1)])


def test_goodwill_already_given_is_not_taken_back_by_a_swap(market, shirts):
    order = market.buy({"S": 1})
    market.shop.orders.capture(order.id)
    market.refund(order, amount=1500)
    assert market.edit(order, remove=units(S=1), add=units(M=1)).difference == 0
    assert market.shop.orders.cancel(order.id).paid_out == 500


def test_a_new_shipping_method_is_charged_with_its_tax_and_the_old_one_credited(market, vat, courier):
    market.product("A", 1000)
    market.shop.shipping_methods.create({"code": "express", "name": "Express", "prices": {"GBP": 900}})
    order = market.buy({"A": 1}, shipping_method="courier")
    edit = market.edit(order, shipping_method="express", shipping_address=ELSEWHERE)
    assert (edit.shipping.total, edit.shipping.tax, edit.shipping_credited, edit.difference) == (1080, 180, 600, 480)
    after = market.order(order)
    assert (after.shipping.code, after.shipping_address.line1) == ("express", "2 Low Road")
    assert after.original_shipping_address.line1 == ADDRESS["line1"]
    assert market.edit(order, shipping_price=0).difference == -1080
    assert market.shop.orders.cancel(order.id).amount == 1200


def test_swapping_everything_keeps_the_shipping_charge_and_removing_everything_does_not(market, shirts, courier):
    order = market.buy({"S": 1}, shipping_method="courier")
    assert market.edit(order, remove=units(S=1), add=units(M=1)).shipping_credited == 0
    assert market.edit(order, remove=units(M=1)).difference == -2500
    assert (market.order(order).state, operations(market, order)) == ("canceled", [("void", 0, "succeeded")])


def test_changing_to_pickup_moves_the_stock_to_that_counter_and_back_needs_an_address(market):
    market.shop.locations.create({"code": "shop", "name": "Shop", "pickup": True})
    market.product("A", 1000, stock={"main": 5, "shop": 2})
    order = market.buy({"A": 3})
    parcel = market.shop.shipments.create(order.id)
    with nothing_written(market.shop), refused("out_of_stock"):
        market.edit(order, shipping_method="pickup")
    with refused("out_of_stock"):
        market.shop.orders.preview_edit(order.id, shipping_method="pickup")
    market.edit(order, shipping_method="pickup", remove=units(A=1))
    after = market.order(order)
    assert (after.pickup.code, after.shipping_address, committed_at(market, "A")) == ("shop", None, {"shop": 2})
    assert market.shop.shipments.get(parcel.id).state == "canceled"
    with refused("address_required"):
        market.edit(order, shipping_method="post")
    market.edit(order, shipping_method="post", shipping_address=ADDRESS)
    assert market.ship(order).state == "dispatched"


def test_goods_added_to_a_download_need_a_delivery(market):
    market.product("PDF", 900, requires_shipping=False)
    market.product("A", 1000)
    order = market.buy({"PDF": 1})
    with refused("shipping_method_required"):
        market.edit(order, add=units(A=1))
    assert market.edit(order, add=units(A=1), shipping_method="post", shipping_address=ADDRESS).to_pay == 1000


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ({}, "nothing_to_change"),
        ({"shipping_method": "post", "shipping_address": ADDRESS}, "nothing_to_change"),
        ({"remove": units(A=3)}, "exceeds_quantity"),
        ({"remove": units(NONE=1)}, "unknown_sku"),
        ({"remove": [{"sku": "A", "line": "none"}]}, "unknown_line"),
        ({"add": units(NONE=1)}, "unknown_sku"),
        ({"add": units(A=8)}, "out_of_stock"),
        ({"add": units(CARD=1)}, "not_for_sale"),
        ({"add": [{"sku": "A", "unit_price": -1}]}, "invalid_input"),
        ({"add": units(A=1), "expected_difference": 999}, "edit_changed"),
        ({"shipping_method": "courier"}, "wrong_state"),
        ({"shipping_address": {**ADDRESS, "country": "IE", "postal_code": "D02 X285"}}, "address_changes_tax"),
    ],
)
def test_a_refused_edit_changes_nothing(market, paid, courier, asked, code):
    market.product("CARD", 1000, stock={}, gift_card=True)
    market.ship(paid, lines=units(A=1))
    with nothing_written(market.shop), refused(code):
        market.edit(paid, **asked)


def test_a_canceled_order_cannot_be_edited(market, paid):
    market.shop.orders.cancel(paid.id)
    with nothing_written(market.shop), refused("wrong_state"):
        market.edit(paid, add=units(A=1))


@pytest.mark.parametrize("meanwhile", ["repriced", "edited"])
def test_a_stale_preview_is_refused_with_the_new_one(market, paid, meanwhile):
    seen = market.shop.orders.preview_edit(paid.id, add=units(A=1))
    if meanwhile == "repriced":
        market.shop.skus.update("A", {"prices": {"GBP": 1100}})
    else:
        market.edit(paid, add=units(A=1))
    with nothing_written(market.shop), refused("edit_changed") as caught:
        market.edit(paid, add=units(A=1), expected_fingerprint=seen.fingerprint)
    assert market.edit(paid, add=units(A=1), expected_fingerprint=caught.value.preview.fingerprint).added


@pytest.mark.both_databases
def test_one_key_makes_one_edit(market, paid):
    made = at_once([lambda: market.edit(paid, add=units(A=1), idempotency_key="once")] * 6)
    assert (len({edit.id for edit in made}), market.stock("A")) == (1, (10, 0, 4))
    with nothing_written(market.shop), refused("idempotency_key_reused"):
        market.edit(paid, add=units(A=2), idempotency_key="once")


@pytest.mark.both_databases
def test_edits_racing_for_the_last_units_never_oversell(market):
    market.product("A", 1000)
    market.product("FEW", 500, stock=3)
    orders = [market.buy({"A": 1}, payment_method="manual") for _ in range(8)]
    made = at_once(lambda order=order: market.edit(order, add=units(FEW=1)) for order in orders)
    assert sorted(each.code for each in made if isinstance(each, Refusal)) == ["out_of_stock"] * 5
    assert market.stock("FEW") == (3, 0, 3)


def test_an_addition_left_unpaid_lapses_and_a_swap_made_with_it_stays(market, shirts):
    order = market.buy({"S": 1})
    edit = market.edit(order, remove=units(S=1), add=units(M=1, XL=2))
    assert market.shop.store.order(order.id).pay_by == edit.pay_by
    market.later(days=2)
    assert market.order(order).state == "pending_payment"
    market.later(days=1)
    after = market.order(order)
    assert (after.state, after.money.total, open_units(market, order)) == ("paid", 2000, [("M", 1)])
    assert (market.stock("XL"), market.alerts(), after.payment_url) == ((3, 0, 0), [], None)


def test_only_the_unpaid_one_of_two_additions_lapses(market, paid):
    market.product("B", 700)
    market.product("C", 900)
    market.edit(paid, add=units(B=1))
    market.pay(market.open_link(paid))
    market.later(days=1)
    market.edit(paid, add=units(C=1))
    market.later(days=2)
    assert open_units(market, paid) == [("A", 3), ("B", 1), ("C", 1)]
    market.later(days=1)
    assert open_units(market, paid) == [("A", 3), ("B", 1)]


def test_dearer_shipping_left_unpaid_is_put_before_staff(market, paid, courier):
    market.edit(paid, shipping_method="courier")
    market.later(days=3)
    assert market.alerts() == ["payment_overdue"]
    market.edit(paid, shipping_method="post")
    assert (market.order(paid).state, market.alerts()) == ("paid", [])


def test_an_unpaid_order_keeps_its_own_deadline_and_is_marked_paid_for_the_new_total(market):
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    assert market.edit(order, add=units(A=1)).pay_by is None
    market.later(days=13)
    assert market.shop.orders.mark_paid(order.id).money.captured == 2000


@pytest.mark.parametrize(("other", "difference", "kept"), [("XL", 400, 2000), ("HAT", -1500, 500)])
def test_an_exchange_for_other_goods_is_settled_as_one_difference(market, shirts, other, difference, kept):
    market.product("HAT", 500)
    order = market.buy({"S": 1})
    market.ship(order)
    returned, asked = inspected(market, order, S=1), [{"sku": "S", "for_sku": other}]
    seen = market.shop.returns.preview_exchange(returned.id, lines=asked)
    done = market.shop.returns.exchange(returned.id, lines=asked, expected_fingerprint=seen.fingerprint)
    edit = market.shop.orders.get_edit(done.edit_id)
    assert (seen.difference, edit.difference, edit.to_pay) == (difference, difference, max(0, difference))
    assert (done.state, [each.outcome for each in done.outcomes], balance(market)) == ("exchanged", ["exchanged"], kept)
    with nothing_written(market.shop):
        assert market.shop.returns.exchange(returned.id, lines=asked) == done
    if edit.to_pay:
        market.pay(market.open_link(order))
    market.ship(order)
    assert (market.order(order).state, balance(market)) == ("fulfilled", 2000 + difference)


def test_an_exchange_that_is_not_paid_for_becomes_a_refund(market, shirts):
    order = market.buy({"S": 1})
    market.ship(order)
    market.shop.returns.exchange(inspected(market, order, S=1).id, add=units(XL=1))
    market.later(days=3)
    assert (market.order(order).state, balance(market), market.stock("XL")) == ("returned", 0, (3, 0, 0))
    assert [each.outcome for each in market.order(order).returns[0].outcomes] == ["refunded"]


def test_a_shopper_cancels_or_redirects_until_it_is_packed(market, paid):
    store = market.shop.store
    assert store.correct_address(paid.id, ELSEWHERE, key=market.key_of(paid)).shipping_address.line1 == "2 Low Road"
    parcel = market.shop.shipments.create(paid.id, lines=units(A=1))
    assert not store.order(paid.id, key=market.key_of(paid)).can_change
    with nothing_written(market.shop):
        with refused("too_late_to_change"):
            store.cancel_order(paid.id, key=market.key_of(paid))
        with refused("too_late_to_change"):
            store.correct_address(paid.id, ADDRESS, key=market.key_of(paid))
    market.shop.shipments.discard(parcel.id)
    canceled = store.cancel_order(paid.id, key=market.key_of(paid))
    assert (canceled.state, market.stock("A")) == ("canceled", (10, 0, 0))
    with nothing_written(market.shop):
        assert store.cancel_order(paid.id, key=market.key_of(paid)) == canceled


def test_only_its_shopper_changes_an_order_and_only_where_the_shop_allows(market, paid):
    with refused("not_found"):
        market.shop.store.cancel_order(str(paid.number))
    market.shop.profile.update({"shoppers_change_orders": False})
    with refused("too_late_to_change"):
        market.shop.store.cancel_order(paid.id, key=market.key_of(paid))


def test_notes_are_for_staff(market, paid):
    orders, once = market.shop.acting_as("packer").orders, key()
    note = orders.add_note(paid.id, " Leave at the back door ", idempotency_key=once)
    assert orders.add_note(paid.id, "Leave at the back door", idempotency_key=once) == note
    assert [(each.text, each.author) for each in market.order(paid).notes] == [("Leave at the back door", "packer")]
    assert "back door" not in repr(
        (market.shop.store.order(paid.id, key=market.key_of(paid)), orders.timeline(paid.id))
    )
    with refused("invalid_input"):
        orders.add_note(paid.id, " ")
    orders.remove_note(note.id)
    assert market.order(paid).notes == []


def test_unpaid_shipping_does_not_cancel_an_addition_that_was_paid_for(market, paid, courier):
    market.product("B", 7000)
    market.edit(paid, add=units(B=1))
    market.pay(market.open_link(paid))
    market.edit(paid, shipping_method="courier")
    market.later(days=3)
    assert (open_units(market, paid), market.alerts()) == ([("A", 3), ("B", 1)], ["payment_overdue"])


def test_an_unpaid_addition_lapses_on_its_first_deadline_though_its_size_was_changed(market, paid, shirts):
    market.product("B", 7000)
    market.edit(paid, add=units(B=1))
    market.pay(market.open_link(paid))
    market.edit(paid, add=units(S=1))
    market.later(days=2)
    market.edit(paid, remove=units(S=1), add=units(M=1))
    market.later(days=1)
    assert (open_units(market, paid), market.order(paid).state) == ([("A", 3), ("B", 1)], "paid")


def test_an_addition_made_after_goods_went_on_trust_lapses(market, paid):
    market.edit(paid, add=units(A=1))
    market.shop.shipments.dispatch(market.shop.shipments.create(paid.id).id, allow_unpaid=True)
    market.edit(paid, add=units(A=5))
    market.later(days=3)
    assert (market.stock("A"), market.order(paid).money.to_pay) == ((6, 0, 0), 1000)


def test_shipping_that_was_credited_with_its_goods_is_charged_when_more_are_added(market, courier):
    market.product("PDF", 900, requires_shipping=False)
    market.product("A", 1000)
    order, asked = (
        market.buy({"PDF": 1}),
        {"add": units(A=1), "shipping_method": "courier", "shipping_address": ADDRESS},
    )
    assert market.edit(order, **asked).to_pay == 1500
    market.later(days=3)
    assert (market.order(order).money.total, market.edit(order, **asked).to_pay) == (900, 1500)


def test_goods_already_refunded_at_the_provider_do_not_pay_for_others(market, paid):
    market.product("B", 2500)
    market.shop.orders.capture(paid.id)
    market.sandbox.dashboard.refund(intent(paid))
    market.later(minutes=6)
    assert market.edit(paid, remove=units(A=3), add=units(B=1)).to_pay == 2500


def test_a_held_refund_that_pays_for_an_addition_is_not_shown_as_paid_out(market, paid):
    market.shop.orders.capture(paid.id)
    market.sandbox.dashboard.dispute(intent(paid))
    market.later(minutes=6)
    refund = market.shop.orders.cancel(paid.id, lines=units(A=1))
    assert (refund.held, market.edit(paid, add=units(A=1)).to_pay) == (True, 0)
    after = market.shop.refunds.get(refund.id)
    assert (after.credited, after.paid_out, after.held) == (1000, 0, False)


def test_a_preview_is_stale_once_it_would_ask_the_shopper_for_money(market, paid):
    market.edit(paid, remove=units(A=1))
    seen = market.shop.orders.preview_edit(paid.id, add=units(A=1))
    market.shop.orders.capture(paid.id)
    with refused("edit_changed"):
        market.edit(paid, add=units(A=1), expected_fingerprint=seen.fingerprint)


def test_an_addition_that_no_provider_could_charge_is_refused(market):
    market.shop.shipping_methods.update("post", {"prices": {"KWD": 0}})
    market.product("A", {"KWD": 1237})
    order = market.buy({"A": 10}, currency="KWD")
    market.shop.orders.cancel(order.id, lines=units(A=1))
    with nothing_written(market.shop), refused("amount_off_step"):
        market.edit(order, add=units(A=1))
    assert market.edit(order, add=units(A=10)).difference == 12370


def test_an_erased_shopper_is_given_neither_goods_nor_store_credit(market, sent):
    market.shop.shipments.deliver(sent.shipments[0].id)
    market.shop.privacy.erase("shopper@example.com")
    with nothing_written(market.shop):
        with refused("wrong_state"):
            market.edit(sent, add=units(A=1))
        with refused("wrong_state"):
            market.refund(sent, amount=500, to="store_credit")


@pytest.mark.parametrize(("in_the_north", "is_enough"), [(0, False), (1, True)])
def test_a_replacement_and_an_addition_of_one_sku_share_its_stock(market, north, in_the_north, is_enough):
    market.product("A", 1000, stock={"main": 2, "north": in_the_north})
    order = market.buy({"A": 1})
    market.ship(order)
    returned = inspected(market, order, "damaged", A=1)
    for step in (market.shop.returns.preview_exchange, market.shop.returns.exchange):
        with nullcontext() if is_enough else refused("out_of_stock"):
            step(returned.id, lines=units(A=1), add=units(A=1))
    assert market.stock("A")[2] == 2 * is_enough


def test_a_sku_that_has_passed_to_another_product_is_no_even_exchange_for_its_variants(market):
    mug = market.product("X", 1000, title="Mug")
    order = market.buy({"X": 1})
    market.ship(order)
    market.shop.products.delete(mug.id)
    sofas = [{"sku": sku, "prices": {"GBP": 90000}, "stock": {"main": 2}} for sku in ("X", "Y")]
    market.shop.products.create({"title": "Sofa", "variants": sofas})
    returned = inspected(market, order, "damaged", X=1)
    assert market.shop.returns.preview_exchange(returned.id, lines=[{"sku": "X", "for_sku": "Y"}]).difference == 89000


def test_a_shopper_acting_on_an_outdated_view_is_refused(market, paid):
    store = market.shop.store
    seen = {"expected_fingerprint": store.order(paid.id, key=market.key_of(paid)).fingerprint}
    market.edit(paid, remove=units(A=1))
    with nothing_written(market.shop):
        with refused("order_changed"):
            store.cancel_order(paid.id, key=market.key_of(paid), **seen)
        with refused("order_changed"):
            store.correct_address(paid.id, ELSEWHERE, key=market.key_of(paid), **seen)
