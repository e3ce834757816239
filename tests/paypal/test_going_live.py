"""A live shop's keys and modes. Its adapter is pointed at the stand-in, and nothing here calls PayPal."""

import subprocess
import sys
from dataclasses import replace

import httpx
import pytest

from tests.admin.clerk import PASSWORD, Clerk
from tests.support.market import ADDRESS, Market
from tests.support.servers import serving
from tillwright import Settings, Shop, create_app
from tillwright.payments.paypal import PayPalProvider
from tillwright.payments.paypal.keys import Keys

KEYS = {"paypal_client_id": "an-id", "paypal_client_secret": "a-secret", "paypal_webhook_id": "HOOK1"}


def live_shop(tmp_path, **settings):
    chosen = Settings(public_url="http://shop.example", **settings)
    return Shop.create(f"sqlite:///{tmp_path}/live.db", currency="GBP", country="GB", settings=chosen)


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        (KEYS, "PayPal Done"),
        (KEYS | {"paypal_mode": "sandbox"}, "PayPal TILLWRIGHT_PAYPAL_MODE is sandbox"),
        (KEYS | {"paypal_client_secret": "a-secret …"}, "PayPal TILLWRIGHT_PAYPAL_CLIENT_SECRET has characters"),
        ({"paypal_client_id": "an-id"}, "PayPal PayPal needs TILLWRIGHT_PAYPAL_CLIENT_SECRET and"),
    ],
)
def test_going_live_lists_only_the_providers_in_use(tmp_path, settings, steps):
    with (
        live_shop(tmp_path, **settings) as shop,
        serving(create_app(shop)) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False, follow_redirects=True) as client,
    ):
        clerk = Clerk(client).sign_in(shop.staff.add("o@example.com", PASSWORD, role="owner").email, "/admin/go-live")
        assert "Take real payments" not in clerk.text
        shop.profile.update({"paypal": True})
        clerk.open("/admin/go-live")
        assert f"Take real payments with {steps}" in clerk.text
        assert clerk.text.count("Take real payments") == 1 and "a-secret" not in clerk.text


def test_an_order_paid_in_paypals_sandbox_is_held_for_review_and_can_be_canceled_once_live(tmp_path, market, paypal):
    def in_mode(mode):
        keys = Keys(paypal.client_id, paypal.client_secret, paypal.webhook_id, mode)
        provider = PayPalProvider(keys, shop="live", address=lambda: f"{market.sandbox.public_url}/paypal")
        return Market(Shop(replace(shop.ctx, providers={"paypal": provider})), market.sandbox, market.clock)

    with live_shop(tmp_path) as shop:
        shop.profile.update({"paypal": True})
        testing, live = in_mode("sandbox").set_up(), in_mode("live")
        testing.product("A", 2000)
        test_order, real_order = testing.buy({"A": 1}), live.buy({"A": 1})
        assert (test_order.needs_review, real_order.needs_review) == (True, False)
        paypal.calls.clear()
        live.shop.orders.cancel(test_order.id)
        assert (live.order(test_order).payments[0].state, list(paypal.calls)) == ("voided", [])


def test_a_token_is_kept_until_paypal_refuses_it(market, paypal, buy):
    def tokens():
        return sum(call.path == "/v1/oauth2/token" for call in paypal.calls)

    order, _ = buy(quantity=1), buy(quantity=1)
    assert tokens() == 1
    market.clock.advance(hours=10)
    assert (market.ship(order).state, tokens()) == ("dispatched", 2)


def test_an_order_is_made_once_when_its_reply_is_lost(market, paypal, start):
    market.sandbox.faults.next("POST /v2/checkout/orders", "lose_reply")
    [order] = start() and paypal.dashboard.objects("order")
    assert order["purchase_units"][0]["shipping"]["address"]["postal_code"] == ADDRESS["postal_code"]


def test_an_address_that_paypal_refuses_is_left_out(market, paypal, start):
    checkout = start(
        shipping_address={"name": "A Shopper", "line1": "1 Main Street", "country": "GI", "postal_code": "GX11 1AA"}
    )
    assert "shipping" not in paypal.dashboard.objects("order")[0]["purchase_units"][0]
    assert market.pay(checkout).shipping_address.country == "GI"


def test_a_shop_that_does_not_call_paypal_does_not_import_its_client(tmp_path):
    script = (
        "import sys; from tillwright import Shop; from tillwright.cli.local_stripe import sandbox_for;"
        "shop = Shop.create('sqlite:///s.db', currency='GBP', country='GB', sandbox=True); sandbox_for(shop).tick();"
        "print([m for m in sys.modules if m.endswith(('paypal.calls', 'sandbox.paypal')) or m == 'requests'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
