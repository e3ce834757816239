import re
from functools import partial

import pytest

from tests.support.market import ADDRESS, at_once, key, units
from tillwright.accounts import recovery
from tillwright.customers import records, tokens
from tillwright.errors import Conflict, InvalidInput, NotFound, NotSignedIn, TooManyAttempts
from tillwright.runtime.outbox import events

EMAIL, PASSWORD, NEW_PASSWORD = "pat@example.com", "a long password", "another long password"
STORE = "/api/store"


def link_token(shop, customer_id, purpose):
    """What the emailed link would carry."""
    with shop.ctx.write() as tx:
        return tokens.issue(tx, records.require(tx, customer_id), purpose)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def is_live(shop, session):
    try:
        return shop.accounts.authenticate(session.token).id == session.customer.id
    except NotSignedIn:
        return False


@pytest.fixture
def pat(shop):
    return shop.accounts.register(EMAIL, PASSWORD)


def test_register_sign_in_and_sign_out_through_the_api(market, http):
    market.product("A", 1000)
    made = http.post(f"{STORE}/customers", json={"email": " Pat@Example.com", "password": PASSWORD})
    assert (made.status_code, made.json()["customer"]["email"]) == (201, EMAIL)
    again = http.post(f"{STORE}/customers", json={"email": EMAIL.upper(), "password": NEW_PASSWORD})
    assert (again.status_code, again.json()["code"]) == (409, "email_taken")
    for email, password in [("not an email", PASSWORD), ("new@example.com", "short")]:
        assert http.post(f"{STORE}/customers", json={"email": email, "password": password}).status_code == 422

    wrong, unknown = (
        http.post(f"{STORE}/sessions", json={"email": email, "password": NEW_PASSWORD})
        for email in (EMAIL, "x@example.com")
    )
    assert (wrong.status_code, wrong.json()["detail"]) == (401, unknown.json()["detail"])
    guest = http.post(f"{STORE}/carts", json={"lines": units(A=2)}).json()["id"]
    session = http.post(
        f"{STORE}/sessions", json={"email": "PAT@example.com ", "password": PASSWORD, "cart_id": guest}
    ).json()
    assert session["cart"]["totals"]["total"] == 2000

    assert http.delete(f"{STORE}/sessions", headers=bearer(session["token"])).status_code == 204
    statuses = [http.get(f"{STORE}/account", headers=bearer(s["token"])).status_code for s in (session, made.json())]
    assert statuses == [401, 200]


@pytest.mark.parametrize("email", ["pat@xn--bcher-kva.example.com", "Jose\u0301@example.com"])
def test_an_email_with_several_spellings_signs_in_as_it_was_registered(shop, email):
    assert shop.accounts.register(email, PASSWORD).customer == shop.accounts.sign_in(email, PASSWORD).customer


@pytest.mark.both_databases
def test_one_email_registered_twice_at_once_makes_one_account(shop):
    results = at_once(partial(shop.accounts.register, email, PASSWORD) for email in (EMAIL, EMAIL.upper()))
    assert sum(isinstance(result, Conflict) for result in results) == len(shop.customers.list().items) == 1


def test_sessions_and_links_expire_and_serve_one_purpose(shop, pat, clock):
    reset, verify = (link_token(shop, pat.customer.id, purpose) for purpose in ("reset", "verify"))
    with pytest.raises(NotSignedIn):
        shop.accounts.authenticate(reset)
    for token in (verify, pat.token):
        with pytest.raises(InvalidInput):
            shop.accounts.reset_password(token, NEW_PASSWORD)
    clock.advance(hours=1)
    with pytest.raises(InvalidInput):
        shop.accounts.reset_password(reset, NEW_PASSWORD)
    assert is_live(shop, pat)
    clock.advance(days=30)
    assert not is_live(shop, pat)


@pytest.mark.both_databases
def test_a_reset_works_once_and_ends_every_other_session_and_link(shop, pat):
    token, spare = (link_token(shop, pat.customer.id, "reset") for _ in range(2))
    results = at_once([partial(shop.accounts.reset_password, token, NEW_PASSWORD)] * 3)
    (session,) = [result for result in results if not isinstance(result, InvalidInput)]
    assert (is_live(shop, session), is_live(shop, pat), session.customer.email_verified) == (True, False, True)
    with pytest.raises(InvalidInput):
        shop.accounts.reset_password(spare, PASSWORD)
    with pytest.raises(NotSignedIn):
        shop.accounts.sign_in(EMAIL, PASSWORD)
    assert is_live(shop, shop.accounts.sign_in(EMAIL, NEW_PASSWORD))


@pytest.mark.both_databases
def test_a_double_click_sends_one_reset_link(market, shop, pat):
    def links():
        market.later(seconds=31)
        return sum("/account/reset" in message.text for message in shop.mail.list().items)

    at_once([partial(shop.accounts.request_password_reset, EMAIL)] * 2)
    assert links() == 1
    shop.accounts.request_password_reset(EMAIL)
    assert links() == 2


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(shop, pat):
    with pytest.raises(InvalidInput):
        shop.accounts.change_password(pat.customer.id, "a wrong guess", NEW_PASSWORD)
    assert is_live(shop, pat)
    fresh = shop.accounts.change_password(pat.customer.id, PASSWORD, NEW_PASSWORD)
    assert (is_live(shop, fresh), is_live(shop, pat)) == (True, False)


def test_the_old_password_cannot_undo_a_reset_made_while_it_was_being_checked(shop, pat, monkeypatch):
    def reset_meanwhile(stored, password):
        shop.accounts.reset_password(link_token(shop, pat.customer.id, "reset"), NEW_PASSWORD)
        return True

    monkeypatch.setattr(recovery, "password_matches", reset_meanwhile)
    with pytest.raises(InvalidInput):
        shop.accounts.change_password(pat.customer.id, PASSWORD, "a third password")
    assert is_live(shop, shop.accounts.sign_in(EMAIL, NEW_PASSWORD))


def test_a_new_email_is_unverified_and_voids_what_was_sent_to_the_old_one(shop):
    customer = shop.customers.create({"email": EMAIL, "email_verified": True})
    shop.customers.create({"email": "taken@example.com"})
    token = link_token(shop, customer.id, "reset")
    with pytest.raises(Conflict):
        shop.customers.update(customer.id, {"email": "Taken@example.com"})
    assert not shop.customers.update(customer.id, {"email": "new@example.com"}).email_verified
    with pytest.raises(InvalidInput):
        shop.accounts.reset_password(token, PASSWORD)
    assert [found.id for found in shop.customers.list(q="NEW").items] == [customer.id]


@pytest.mark.both_databases
def test_guest_orders_join_the_history_only_once_the_email_is_verified(market, shop, pat):
    market.product("A", 1000)
    me, other = pat.customer.id, shop.customers.create({"email": "other@example.com"}).id
    as_guest = market.buy({"A": 1}, email="PAT@example.com")
    market.buy({"A": 1}, email=EMAIL, customer_id=other)
    own = market.buy({"A": 1}, email="work@example.com", customer_id=me)
    assert [order.id for order in shop.accounts.orders(me).items] == [own.id]
    with pytest.raises(NotFound):
        shop.store.order(str(as_guest.number), customer_id=me)

    token = link_token(shop, me, "verify")
    with pytest.raises(InvalidInput):
        shop.accounts.verify_email(other, token)
    assert shop.accounts.verify_email(me, token).email_verified
    first = shop.accounts.orders(me, limit=1)
    second = shop.accounts.orders(me, cursor=first.next_cursor)
    assert [order.id for order in first.items + second.items] == [own.id, as_guest.id]
    assert shop.store.order(str(as_guest.number), customer_id=me).id == as_guest.id


def test_the_address_book_is_checked_and_a_customer_cannot_set_their_own_terms(shop, pat, http):
    def patch(**changes):
        return http.patch(f"{STORE}/account", json=changes, headers=bearer(pat.token))

    book = [ADDRESS | {"postal_code": " sw1a1aa"}, ADDRESS | {"country": "fr", "postal_code": "75001"}]
    saved = patch(name="Pat", addresses=book).json()
    assert [(a["postal_code"], a["country"]) for a in saved["addresses"]] == [("sw1a1aa", "GB"), ("75001", "FR")]
    assert patch(addresses=[ADDRESS, ADDRESS | {"postal_code": "1"}]).json()["field"] == "addresses[1].postal_code"
    for changes in ({"group": "trade"}, {"tax_exempt": True}, {"email_verified": True}, {"email": "a@example.com"}):
        assert patch(**changes).status_code == 422
    shop.customers.update(pat.customer.id, {"note": "For staff only"})
    assert http.get(f"{STORE}/account", headers=bearer(pat.token)).json() == saved


def test_a_shop_with_its_own_sign_in_mints_a_token(market, shop, http, admin):
    market.product("A", 1000, group_prices={"trade": {"GBP": 700}})
    customer = admin.post("/customers", json={"email": EMAIL, "group": "trade"}).json()["id"]
    minted = admin.post(f"/customers/{customer}/tokens", json={"cart_id": market.cart({"A": 1}).id})
    assert minted.status_code == 201
    headers = bearer(minted.json()["token"])
    assert http.get(f"{STORE}/account/cart", headers=headers).json()["totals"]["total"] == 700
    assert http.post(f"/api/admin/customers/{customer}/tokens", headers=headers).status_code == 401
    assert admin.post("/customers/cus_nobody/tokens").status_code == 404
    with pytest.raises(NotSignedIn):
        shop.accounts.sign_in(EMAIL, "")


def test_one_customer_cannot_reach_anothers_cart_checkout_or_order(market, shop, pat, http):
    market.product("A", 1000)
    order = market.buy({"A": 1}, customer_id=pat.customer.id)
    cart = market.cart({"A": 1}, customer_id=pat.customer.id)
    checkout = market.start(cart, customer_id=pat.customer.id)
    other = bearer(shop.accounts.register("other@example.com", PASSWORD).token)
    of_cart = [
        ("GET", "", None),
        ("PATCH", "", {"note": "Hello"}),
        ("GET", "/shipping-methods", None),
        ("POST", "/lines", {"sku": "A", "quantity": 1}),
        ("DELETE", f"/lines/{cart.lines[0].id}", None),
        ("POST", "/coupons", {"code": "ANY"}),
        ("POST", "/checkout", {"expected_total": 1000}),
    ]
    for headers in (other, {}):
        for verb, path, body in of_cart:
            reply = http.request(
                verb, f"{STORE}/carts/{cart.id}{path}", json=body, headers=headers | {"Idempotency-Key": key()}
            )
            assert reply.status_code == 404, path
    paths = [f"/carts/{cart.id}", f"/checkouts/{checkout.id}", f"/orders/{order.id}", f"/orders/{order.number}"]
    assert [http.get(STORE + path, headers=other).status_code for path in paths] == [404] * 4
    assert http.delete(STORE + paths[1], headers=other).status_code == 404
    assert http.post(f"{STORE}{paths[1]}/confirm", headers=other).status_code == 404
    assert http.get(STORE + paths[3]).status_code == 404
    assert http.get(f"{STORE}/account/orders", headers=other).json()["items"] == []
    assert [http.get(STORE + path, headers=bearer(pat.token)).status_code for path in paths] == [200] * 4


def test_the_emailed_links_verify_and_reset_through_the_api(shop, pat, http):
    def emailed(page):
        shop.jobs.run_due()
        (token,) = re.findall(rf"/account/{page}\?token=(\w+)", " ".join(m.text for m in shop.mail.list().items))
        return token

    verified = http.post(
        f"{STORE}/account/verification/confirm", json={"token": emailed("verify")}, headers=bearer(pat.token)
    )
    assert verified.json()["email_verified"]
    for email in ("Pat@example.com", "nobody@example.com"):
        assert http.post(f"{STORE}/password-resets", json={"email": email}).status_code == 204
    reset = http.post(f"{STORE}/password-resets/confirm", json={"token": emailed("reset"), "password": NEW_PASSWORD})
    assert http.get(f"{STORE}/account", headers=bearer(reset.json()["token"])).json()["email"] == EMAIL
    assert {message.to for message in shop.mail.list().items} == {EMAIL}


@pytest.mark.settings(client_limits="on")
def test_one_client_and_one_inbox_get_only_so_many_emails(shop, pat):
    for n in range(5):
        shop.accounts.request_password_reset(EMAIL, client=f"client {n}")
        shop.accounts.request_verification(pat.customer.id, client=f"client {n}")
    shop.accounts.request_password_reset(EMAIL, client="another")  # its reply never varies
    with pytest.raises(TooManyAttempts):
        shop.accounts.request_verification(pat.customer.id, client="another")
    with shop.ctx.read() as tx:
        asked = [event for event in events.about(tx, pat.customer.id) if event.type.endswith("_requested")]
    assert len(asked) == 1 + 10  # the first came with registering
    with pytest.raises(TooManyAttempts):
        for n in range(11):
            shop.accounts.request_password_reset(f"nobody{n}@example.com", client="one client")


@pytest.mark.both_databases
def test_pages_of_customers_keep_to_the_prefix(shop):
    for name in ("al", "bea", "ben", "bo", "cy"):
        shop.customers.create({"email": f"{name}@example.com"})
    first = shop.customers.list(q="b", limit=2)
    rest = shop.customers.list(q="b", limit=2, cursor=first.next_cursor)
    assert [each.email.partition("@")[0] for each in (*first.items, *rest.items)] == ["bea", "ben", "bo"]
    assert rest.next_cursor is None
