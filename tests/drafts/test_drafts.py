"""Making, changing and placing drafts."""

import pytest

from tests.drafts.steps import EMAIL, draft, mail, refused
from tests.support.market import ADDRESS, key, link_of, units

pytestmark = pytest.mark.both_databases


def test_staff_terms_reach_the_order_and_no_promotion_does(market, shop):
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.promotion(percent="50")
    lines = [{"sku": "MUG", "quantity": 2, "unit_price": 800}, {"title": "Engraving", "unit_price": 400}]
    made = draft(shop, lines=lines, discount={"percent": "10"}, shipping_price=300)
    totals = made.totals
    assert (totals.subtotal, totals.discount, totals.shipping, totals.total) == (2000, 200, 300, 2520)
    assert market.stock("MUG") == (10, 0, 0)
    order = shop.drafts.place(made.id, expected_total=2520)
    assert (order.state, order.totals, order.money.to_pay, order.email) == ("pending_payment", totals, 2520, EMAIL)
    assert (market.stock("MUG"), [line.title for line in order.lines]) == ((10, 0, 2), ["Mug", "Engraving"])
    assert shop.drafts.place(made.id, expected_total=2520).id == order.id
    after = shop.drafts.get(made.id)
    assert (after.state, after.order_id, after.totals, after.payment_url) == ("ordered", order.id, totals, None)
    assert (shop.drafts.list().items, shop.drafts.list(state="ordered").items) == ([], [after])
    for change in (lambda: shop.drafts.update(made.id, {"note": "Late"}), lambda: shop.drafts.delete(made.id)):
        with refused("already_paid"):
            change()
    paying = shop.checkout.pay_order(order.id, expected_amount=2520, idempotency_key=key())
    assert (market.pay(paying).money.to_pay, shop.audit.run().faults) == (0, [])


def test_bad_input_changes_nothing(market, shop):
    made, cart = draft(shop), market.cart({"MUG": 1})
    for code, changes in (
        ("unknown_sku", {"lines": units(NONE=1)}),
        ("invalid_input", {"lines": [{"title": "No price"}]}),
        ("invalid_input", {"lines": [{"sku": "MUG", "title": "Both", "unit_price": 1}]}),
        ("invalid_input", {"lines": [{"sku": "MUG", "unit_price": -1}]}),
        ("invalid_input", {"lines": [{"sku": "MUG"}, {"sku": "MUG", "unit_price": 1}]}),
        ("invalid_input", {"lines": units(MUG=1_000_000) * 2}),
        ("invalid_input", {"discount": {"percent": "101"}}),
        ("invalid_input", {"discount": {"percent": "1", "amount": 1}}),
        ("invalid_input", {"currency": "EUR"}),
        ("invalid_input", {"use_store_credit": True}),
        ("invalid_input", {"shipping_method": None, "shipping_price": 1}),
        ("unknown_customer", {"customer_id": "cus_none"}),
        ("shipping_method_unavailable", {"shipping_method": "owl"}),
        ("draft_changed", {"expected_version": "old"}),
    ):
        with refused(code):
            shop.drafts.update(made.id, {"note": "Changed"} | changes)
    assert shop.drafts.get(made.id) == made
    for act in (shop.drafts.get, shop.drafts.delete, lambda id_: shop.drafts.place(id_, expected_total=1000)):
        with refused("not_found"):
            act(cart.id)


def test_only_what_staff_saw_and_the_shop_has_is_placed(market, shop):
    made = draft(shop)
    with refused("price_changed"):
        shop.drafts.place(made.id, expected_total=1999)
    shop.carts.update(link_of(made), {"shipping_address": ADDRESS | {"line1": "2 Low Street"}})
    with refused("cart_changed"):
        shop.drafts.place(made.id, expected_total=2000, expected_fingerprint=made.fingerprint)
    market.buy({"MUG": 9})
    assert shop.drafts.get(made.id).lines[0].problem == "short"
    with refused("out_of_stock"):
        shop.drafts.place(made.id, expected_total=2000)
    with refused("address_required"):
        shop.drafts.place(draft(shop, lines=units(MUG=1), shipping_address=None).id, expected_total=1000)
    assert len(market.orders()) == 1


def test_a_line_stays_the_product_that_it_was(market, shop):
    jug = market.product("JUG", 700, stock=0, track_inventory=False)
    made = draft(shop, lines=[{"sku": "JUG", "unit_price": 100}])
    shop.products.delete(jug.id)
    market.product("JUG", 90_000, title="Silver jug")
    changed = shop.drafts.update(made.id, {"lines": [*made.given_lines, *units(MUG=1)]})
    assert [(line.title, line.problem) for line in changed.lines] == [("Product JUG", "discontinued"), ("Mug", None)]


def test_a_customers_draft_has_their_email_and_can_spend_their_credit(market, shop, customer):
    other = shop.customers.create({"email": "other@example.com"})
    for each in (customer, other):
        shop.gift_cards.give_credit(each.id, amount=500, currency="GBP", reason="Sorry")
    made = draft(shop, email=None, customer_id=other.id, use_store_credit=True)
    moved = shop.drafts.update(made.id, {"customer_id": customer.id})
    assert (made.email, made.to_pay, moved.email, moved.to_pay) == (other.email, 1500, customer.email, 2000)
    shop.drafts.update(made.id, {"use_store_credit": True})
    order = shop.drafts.place(made.id, expected_total=2000)
    assert (order.customer_id, order.money.to_pay, shop.accounts.cart(customer.id).lines) == (customer.id, 1500, [])


def test_reminders_and_expiry_leave_an_open_draft_alone(market, shop):
    shop.profile.update({"abandoned_cart_emails": True})
    made, cart = draft(shop), market.cart({"MUG": 1})
    market.later(hours=5)
    assert [each.to for each in mail(shop, "You left")] == [cart.email]
    market.later(days=400)
    with refused("not_found"):
        shop.carts.get(cart.id)
    assert market.pay(market.start(shop.drafts.get(made.id))).totals.total == 2000


def test_the_api_takes_and_gives_the_published_shapes(admin, site):
    lines = [{"sku": "MUG", "quantity": 2, "unit_price": 750}]
    body = {"email": EMAIL, "lines": lines, "shipping_address": ADDRESS, "shipping_method": "post"}
    first, again = (admin.post("/drafts", json=body, headers={"Idempotency-Key": "k"}) for _ in range(2))
    made = first.json()
    assert (first.status_code, again.json(), made["totals"]["total"]) == (201, made, 1500)
    path = f"/drafts/{made['id']}"
    assert made["payment_url"].startswith(f"{site}{path}.")
    patch = {"note": "By phone", "lines": made["given_lines"], "expected_version": made["version"]}
    assert admin.patch(path, json=patch).json()["note"] == "By phone"
    order = admin.post(f"{path}/place", json={"expected_total": 1500}).json()
    assert (order["state"], order["money"]["outstanding"]) == ("pending_payment", 1500)
    least = admin.post("/drafts", json={"email": EMAIL, "lines": units(MUG=1)}).json()
    assert admin.delete(f"/drafts/{least['id']}").status_code == 204
    assert admin.get("/drafts").json()["items"] == []


def test_a_shopper_never_sets_a_price_or_changes_what_staff_chose(market, shop, http, customer):
    market.promotion(code="TEN", percent="10")
    made, own = draft(shop, customer_id=customer.id), market.cart({"MUG": 1})
    priced = {"sku": "MUG", "quantity": 1, "unit_price": 1}
    assert http.post("/api/store/carts", json={"lines": [priced]}).status_code == 422
    for cart, cart_id in ((made, link_of(made)), (own, own.id)):
        path, line = f"/api/store/carts/{cart_id}", cart.lines[0].id
        assert http.post(f"{path}/lines", json=priced).status_code == 422
        assert http.patch(f"{path}/lines/{line}", json={"quantity": 1, "unit_price": 1}).status_code == 422
        for body in ({"discount": {"percent": "100"}}, {"shipping_price": 0}, {"lines": [priced]}, {"draft": {}}):
            assert http.patch(path, json=body).status_code == 422
    path, line = f"/api/store/carts/{link_of(made)}", made.lines[0].id
    locked = [
        http.post(f"{path}/lines", json={"sku": "MUG", "quantity": 1}),
        http.patch(f"{path}/lines/{line}", json={"quantity": 9}),
        http.delete(f"{path}/lines/{line}"),
        http.post(f"{path}/coupons", json={"code": "TEN"}),
        *(
            http.patch(path, json=body)
            for body in ({"email": "a@example.com"}, {"currency": "EUR"}, {"use_store_credit": True})
        ),
    ]
    assert {reply.json()["code"] for reply in locked} == {"draft_locked"}
    joined = shop.accounts.register("new@example.com", "correct horse", cart_id=link_of(made))
    assert (shop.accounts.cart(joined.customer.id).lines, shop.drafts.get(made.id)) == ([], made)
    assert http.post("/api/admin/drafts", json={"lines": [priced]}).status_code == 401


def test_a_shopper_cannot_keep_the_discount_on_part_of_a_draft(market, shop):
    made = draft(shop, lines=units(MUG=10), discount={"amount": 1000})
    market.buy({"MUG": 9})
    with refused("out_of_stock"):
        market.start(made, if_short="ship_available", payment_method="manual")
