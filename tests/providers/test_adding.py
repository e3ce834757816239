from pathlib import Path

import httpx
import pytest

from tests.providers.stall import fill_cart, open_stall
from tests.providers.tokens import Slate, Tokens
from tests.support.servers import Node
from tillwright.errors import SetupError

MODULE = """
from tests.providers.tokens import Arcade, Tokens

providers = [Tokens(Arcade())]
"""


def test_a_server_sells_through_the_providers_of_its_pricing_module(database_url, tmp_path, monkeypatch):
    with open_stall(database_url) as shop:
        cart = fill_cart(shop)
    (tmp_path / "my_providers.py").write_text(MODULE)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    with Node(database_url, "--pricing", "my_providers", public_url="https://shop.example") as node:
        reply = httpx.post(
            f"{node.url}/api/store/carts/{cart.id}/checkout",
            json={"expected_total": 6000, "payment_method": "tokens"},
            headers={"Idempotency-Key": "1"},
            timeout=60,
            trust_env=False,
        )
    assert reply.json()["payment_url"].startswith("https://arcade.example/")


def test_added_providers_are_offered_before_manual_payment(shop_with, tokens):
    shop = shop_with(tokens, Slate())
    shop.profile.update({"manual_payment": True})
    assert list(shop.checkout.payment_methods()) == ["tokens", "slate", "manual"]


def slate_with(**attributes):
    return type("Odd", (Slate,), attributes)()


MALFORMED = {
    "not a provider": [object()],
    "a class": [Tokens],
    "a name with a space": [slate_with(name="The Slate")],
    "no label": [slate_with(label=None)],
}


@pytest.mark.parametrize("providers", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_provider_is_refused_when_the_shop_opens(shop_with, providers):
    with pytest.raises(SetupError, match="rovider"):
        shop_with(*providers)
