"""Nothing that a read key, a webhook or a forwarded payment link shows can change or place an order."""

import re

import httpx
import pytest

from tests.drafts.steps import EMAIL, draft, mail, refused, unpaid_order
from tests.drafts.test_link_pages import follow, pay_and_return, says
from tests.storefront.visitor import address_fields
from tests.support.market import ADDRESS, key, link_of, units

ELSEWHERE = ADDRESS | {"line1": "2 Low Street"}


@pytest.fixture
def read(site, shop):
    """Gets from the admin API with a read key."""
    headers = {"Authorization": f"Bearer {shop.keys.create('Reports', scope='read').key}"}
    with httpx.Client(base_url=f"{site}/api/admin", headers=headers, trust_env=False) as client:
        yield lambda path: client.get(path).raise_for_status().json()


def changes(http, order_id, given=None):
    """Whether it is said that the order can be changed, and the statuses of trying."""
    path, body = f"/api/store/orders/{order_id}", {"key": given} if given else {}
    shown = http.get(path, params=body).json()
    moved = http.post(f"{path}/address", json=body | {"address": ELSEWHERE})
    return (
        shown["can_change"],
        shown["can_cancel"],
        moved.status_code,
        http.post(f"{path}/cancel", json=body).status_code,
    )


REFUSED, ALLOWED = (False, False, 403, 403), (True, True, 200, 200)


def emailed_path(shop, order):
    shop.jobs.run_due()
    return re.search(rf"/orders/{order.id}\?key=\w+", str(shop.mail.list()))[0]


@pytest.mark.both_databases
def test_a_guests_order_is_changed_only_with_its_own_key(market, shop, http, read):
    cart, other = market.cart({"MUG": 1}), market.buy({"MUG": 1})
    started = market.start(cart)
    order = market.pay(started)
    own = emailed_path(shop, order).partition("=")[2]
    assert started.id in str(read("/events"))
    assert own not in str([read(path) for path in ("/events", "/mail", "/orders", f"/orders/{order.id}")])
    checkout = f"/api/store/checkouts/{started.id}"
    by_id = [http.get(checkout), http.delete(checkout), http.post(f"{checkout}/confirm", json={"cart_id": "cart_é"})]
    for given in (None, "é", market.key_of(other), *(reply.json()["key"] for reply in by_id)):
        assert changes(http, order.id, given) == REFUSED
    assert market.order(order) == order
    assert http.post(f"{checkout}/confirm", json={"cart_id": cart.id}).json()["key"] == own
    market.clock.advance(hours=1)
    assert http.get(checkout, params={"cart_id": cart.id}).json()["key"] is None
    assert changes(http, order.id, own) == ALLOWED


def test_whoever_orders_a_guests_cart_gets_the_key_at_once(market, http):
    started = market.start(market.cart({"MUG": 1}), payment_method="manual")
    assert changes(http, started.order_id, started.key) == ALLOWED


def test_a_customers_checkout_only_reads_their_order_without_their_session(market, shop, http, customer):
    cart = market.cart({"MUG": 1}, customer_id=customer.id)
    order = market.pay(started := market.start(cart, customer_id=customer.id))
    assert changes(http, order.id, shop.checkout.confirm(started.id, cart_id=cart.id).key) == REFUSED
    assert changes(http, order.id, shop.checkout.confirm(started.id, customer_id=customer.id).key) == ALLOWED


def test_the_page_offers_changes_to_the_browser_that_ordered_and_to_the_emailed_link(market, shop, new_visitor, mug):
    buyer, other = new_visitor(), new_visitor()
    buyer.add(mug)
    buyer.reach_review()
    buyer.submit("/checkout")
    says(pay_and_return(market, buyer), "Cancel order", "Correct the address")
    (order,), thanks = market.orders(), buyer.path
    assert "key=" not in buyer.page.text
    other.add(mug)
    for path in (thanks, *(f"/orders/{order.id}{below}" for below in ("", "/cancel", "/address"))):
        other.open(path)
        assert ("use the link in our latest email" in other.text, "Cancel order" in other.text) == (True, False)
    follow(other, emailed_path(shop, order).replace("?", "/cancel?"))
    target, values = other.form("/cancel")
    for action in ("cancel", "address"):
        other.client.post(target.join(action), data=values | address_fields("address", line1="9 Far Street"))
    assert market.order(order).shipping_address.line1 == ADDRESS["line1"]
    assert market.order(order).state == "paid"
    buyer.open(f"/orders/{order.id}/address")
    buyer.submit("/address", address_fields("address", line1="2 Low Street"))
    says(buyer, "will go to the address below", "2 Low Street")
    follow(other, emailed_path(shop, order).replace("?", "/cancel?")).submit("/cancel")
    assert other.notice == ("good", "Your order is canceled.")


@pytest.mark.parametrize("is_guest", [True, False])
def test_a_payment_link_only_reads_and_pays(market, shop, http, read, visitor, customer, is_guest):
    order = unpaid_order(shop, customer_id=None if is_guest else customer.id)
    link = read(f"/orders/{order.id}")["payment_url"]
    given = link.partition("key=")[2]
    assert changes(http, order.id, given) == REFUSED
    shop.orders.send_payment_link(order.id)
    assert market.key_of(order) not in str(mail(shop, "to pay on")[0])
    follow(visitor, link).submit("/pay", visitor.button("Pay"))
    says(pay_and_return(market, visitor), "Thank you for your payment")
    assert market.key_of(order) not in visitor.path + visitor.page.text
    paid = visitor.page.url.params["checkout"]
    assert shop.checkout.confirm(paid, cart_id=order.id, customer_id=order.customer_id).key == given
    says(follow(visitor, link.replace("/pay", "/cancel")), "use the link in our latest email")
    market.ship(order)
    asked = http.post(f"/api/store/orders/{order.id}/returns", json={"lines": units(MUG=1), "key": given})
    assert asked.status_code == (201 if is_guest else 403)
    assert ("use the link" in follow(visitor, link.replace("/pay", "/return")).text) != is_guest


@pytest.mark.both_databases
def test_a_read_key_cannot_reach_a_drafts_link(market, shop, http, read, admin, visitor):
    made = draft(shop)
    link, path = link_of(made), f"/drafts/{made.id}"
    shop.drafts.send(made.id)
    assert made.payment_url in mail(shop, "")[0].text
    started = market.start(made)
    assert (admin.get(path).json()["payment_url"], read(path)["payment_url"]) == (made.payment_url, None)
    assert link.partition(".")[2] not in str([read(each) for each in (path, "/drafts", "/events", "/mail")])
    checkout = f"/api/store/checkouts/{read(path)['checkout_id']}"
    pages = [http.get(checkout, params={"cart_id": given}).json()["payment_url"] for given in (made.id, link)]
    assert pages == [None, started.payment_url]
    assert started.payment_url not in visitor.open(f"{path}?checkout={started.id}").text
    assert started.payment_url in visitor.open(f"/drafts/{link}?checkout={started.id}").text
    for guess in (made.id, f"{made.id}.", f"{made.id}.{link_of(draft(shop)).partition('.')[2]}"):
        cart, order = f"/api/store/carts/{guess}", {"expected_total": 2000, "payment_method": "manual"}
        replies = [
            http.get(cart),
            http.patch(cart, json={"shipping_address": ELSEWHERE}),
            http.post(f"{cart}/checkout", json=order, headers={"Idempotency-Key": key()}),
            visitor.open(f"/drafts/{guess}"),
        ]
        assert [reply.status_code for reply in replies] == [404] * 4
    assert http.get(f"/api/store/carts/{link}").json()["id"] == link
    order = market.pay(started)
    for given in (made.id, link):
        assert changes(http, order.id, shop.checkout.get(started.id, cart_id=given).key) == REFUSED


def test_a_draft_given_to_someone_else_gets_a_new_link(shop, visitor, customer):
    made = draft(shop)
    assert shop.drafts.update(made.id, {"email": EMAIL.upper(), "lines": units(MUG=1)}).payment_url == made.payment_url
    links = [made.payment_url]
    for change in ({"email": "other@example.com"}, {"email": EMAIL}, {"customer_id": customer.id, "email": EMAIL}):
        follow(visitor, links[-1])
        links.append(shop.drafts.update(made.id, change).payment_url)
        assert visitor.submit("/pay", payment_method="manual").status_code == 404
        says(visitor, "This link does not work")
    assert (len(set(links)), shop.drafts.get(made.id).state) == (4, "open")


def test_the_holder_of_a_link_corrects_only_an_email_that_they_typed(shop, visitor):
    made = draft(shop, email=None)
    follow(visitor, made.payment_url).submit("/details", email="typo@example.com")
    says(visitor, "typo@example.com Change email")
    shop.drafts.update(made.id, {"email": "typo@example.com", "note": "By phone"})
    assert follow(visitor, f"{made.payment_url}?step=details").form("/details")[1]["email"] == "typo@example.com"
    visitor.submit("/details", email=EMAIL)
    says(visitor, f"{EMAIL} Change email")
    theirs = shop.drafts.update(made.id, {"email": "staff.chose@example.com"})
    assert "Change email" not in follow(visitor, theirs.payment_url).text
    with refused("draft_locked"):
        shop.carts.update(link_of(theirs), {"email": EMAIL})
