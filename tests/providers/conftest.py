from contextlib import ExitStack

import httpx
import pytest

from tests.providers.stall import open_stall
from tests.providers.tokens import Arcade, Tokens
from tests.support.servers import serving
from tillwright import create_app


@pytest.fixture
def arcade(clock):
    return Arcade(lambda: clock.now)


@pytest.fixture
def shop_with(database_url, clock):
    with ExitStack() as stack:
        yield lambda *providers: stack.enter_context(open_stall(database_url, *providers, clock=clock))


@pytest.fixture
def tokens(arcade):
    return Tokens(arcade)


@pytest.fixture
def shop(shop_with, tokens):
    return shop_with(tokens)


@pytest.fixture
def http(shop):
    with serving(create_app(shop)) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client
