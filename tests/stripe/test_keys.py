"""A live shop, and the keys it is given."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.market import Market, key
from tillwright import Settings, Shop
from tillwright.errors import PaymentsNotConfigured
from tillwright.payments import registry
from tillwright.payments.stripe import StripeProvider
from tillwright.sandbox import Sandbox


def live_shop(database_url, clock, secret_key=None, webhook_secret=None):
    settings = Settings(
        public_url="http://127.0.0.1:8000", stripe_secret_key=secret_key, stripe_webhook_secret=webhook_secret
    )
    return Shop.create(database_url, currency="GBP", country="GB", settings=settings, clock=clock)


@pytest.mark.parametrize(
    ("secret_key", "webhook_secret", "told"),
    [
        (None, None, "needs TILLWRIGHT_STRIPE_SECRET_KEY and TILLWRIGHT_STRIPE_WEBHOOK_SECRET"),
        ("sk_live_hush", None, "needs TILLWRIGHT_STRIPE_WEBHOOK_SECRET"),
        ("pk_live_hush", "whsec_hush", "publishable"),
        ("whsec_hush", "sk_live_hush", "not a Stripe key"),
        ('"sk_live_hush"', "whsec_hush", "not a Stripe key"),
        ("sk_live_...hush", "whsec_hush", "not a Stripe key"),
        ("sk_live_hush\nhush", "whsec_hush", "not a Stripe key"),
        ("sk_live_hush", "we_hush", "signing secret"),
    ],
)
def test_keys_that_cannot_work_are_explained_and_take_no_checkout(
    database_url, clock, secret_key, webhook_secret, told
):
    with live_shop(database_url, clock, secret_key, webhook_secret) as shop:
        obstacle = shop.profile.payment_methods()["stripe"].obstacle
        assert told in obstacle
        assert "hush" not in obstacle
        with pytest.raises(PaymentsNotConfigured):
            shop.checkout.start(shop.carts.create().id, expected_total=0, idempotency_key=key())


@pytest.mark.parametrize("secret_key", ["sk_live_a", "rk_live_a", "sk_test_a", "rk_test_a\n"])
def test_a_live_shop_is_warned_of_test_keys(database_url, clock, secret_key):
    with live_shop(database_url, clock, secret_key, "whsec_a") as shop:
        stripe = shop.profile.payment_methods()["stripe"]
    assert (stripe.obstacle, "test key" in (stripe.warning or "")) == (None, "_test_" in secret_key)


def test_a_sandbox_shop_is_not_warned_and_holds_nothing(market, shop):
    market.product("A", 4000)
    assert (shop.profile.payment_methods()["stripe"].warning, market.buy({"A": 1}).needs_review) == (None, False)


@pytest.mark.parametrize(("secret_key", "is_held"), [("sk_test_a", True), ("sk_live_a", False)])
def test_a_live_shop_sends_nothing_for_a_test_payment(database_url, clock, tmp_path, secret_key, is_held):
    sandbox = Sandbox(f"sqlite:///{tmp_path}/stripe.db", secret_key, clock=lambda: clock().timestamp())
    with closing(sandbox), sandbox.serve() as url, live_shop(database_url, clock) as shop:
        stripe = StripeProvider(secret_key, sandbox.webhook_secret, shop="s", sandbox_url=lambda: url)
        market = Market(Shop(replace(shop.ctx, providers=registry.assemble(shop.ctx, [stripe]))), sandbox, clock)
        market.set_up().product("EBOOK", 900, requires_shipping=False)
        order = market.buy({"EBOOK": 1})
        assert (order.needs_review, order.state == "fulfilled") == (is_held, not is_held)
        assert market.alerts() == (["needs_review"] if is_held else [])
