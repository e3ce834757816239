"""Providers of a shop's own at checkout, and what shoppers hear of one that says no."""

from dataclasses import replace

import pytest

from tests.support.market import key
from tillwright import Shop
from tillwright.errors import ProviderUnavailable
from tillwright.payments import Capabilities, Provider, ProviderRefused, registry

RAW = "acct_77 lacks the capability card_payments"


class Wallet(Provider):
    name, label, choice = "wallet", "Wallet Inc", "Pay with Wallet"
    failure = ProviderRefused(RAW)

    def create_session(self, *arguments):
        raise self.failure

    session = payment = refund = create_session


class AtTheDoor(Wallet):
    name, label, choice = "door", "Courier's till", "Cash on delivery"
    capabilities = Capabilities(payment_page=False)


class NotReady(Wallet):
    name, label, choice = "unready", "Unready", "Pay some day"

    def obstacle(self, shop):
        return RAW


@pytest.fixture
def market(market):
    ctx = market.shop.ctx
    market.shop = Shop(replace(ctx, providers=registry.assemble(ctx, [Wallet(), AtTheDoor(), NotReady()])))
    market.shop.profile.update({"manual_payment_instructions": "Transfer it to account 123."})
    return market


@pytest.fixture
def reviewing(market, visitor):
    visitor.add(market.product("MUG", 1000))
    visitor.reach_review()
    return visitor


def test_every_provider_that_is_ready_is_offered_in_its_own_words(market, shop, reviewing):
    text = reviewing.text
    assert "Pay with Wallet You pay on the next page. Cash on delivery Order now, and arrange" in text
    assert "Pay later Transfer it to account 123." in text and "Pay some day" not in text
    reviewing.submit("/checkout/review", payment_method="door")
    assert "Please pay £10.00" in reviewing.text and "You chose “Cash on delivery”" in reviewing.text
    shop.jobs.run_due()
    (confirmation,) = shop.mail.list().items
    assert "Please pay £10.00" in confirmation.text
    assert "account 123" not in confirmation.text + reviewing.text


def test_checkout_does_not_promise_to_wait_for_dispatch(shop, reviewing):
    assert reviewing.text.count("either charged at once, or reserved") == 1
    shop.profile.update({"capture": "checkout"})
    reviewing.open("/checkout/review")
    assert "reserved" not in reviewing.text


@pytest.mark.parametrize(
    ("method", "failure", "status", "code"),
    [
        ("wallet", ProviderRefused(RAW), 409, "provider_refused"),
        ("wallet", ProviderRefused(RAW, code="amount_too_small"), 409, "amount_too_small"),
        ("wallet", ProviderUnavailable(RAW), 503, "provider_unavailable"),
        ("unready", None, 409, "payments_not_configured"),
    ],
)
def test_a_providers_own_words_never_reach_shoppers(
    market, reviewing, http, monkeypatch, method, failure, status, code
):
    monkeypatch.setattr(Wallet, "failure", failure)
    page = reviewing.submit("/checkout/review", payment_method=method)
    assert page.status_code == status and "acct_77" not in page.text

    cart = market.cart({"MUG": 1})
    reply = http.post(
        f"/api/store/carts/{cart.id}/checkout",
        json={"expected_total": 1000, "payment_method": method},
        headers={"Idempotency-Key": key()},
    )
    assert (reply.status_code, reply.json()["code"]) == (status, code) and "acct_77" not in reply.text
