"""Why something the shop depends on failed, in words fit for the log."""

import re
from urllib.parse import unquote

from tillwright.runtime.settings import Settings

_URL_PASSWORD = re.compile(r"://[^:/@]*:(.+)@|password=([^&]+)")
# The keys and ids of Stripe and of the shop. An id can be all it takes to open a payment page or an order.
_TOKEN = re.compile(r"\b([a-z]{2,8}_)(?:live_|test_)?[A-Za-z0-9*]{20,}")
_MAX_LENGTH = 500


def describe(error: BaseException, settings: Settings) -> str:
    """The error and each one that led to it, without secrets."""
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__) is not None and cause not in chain:
        chain.append(cause)
    texts = dict.fromkeys(_without_secrets(f"{type(link).__name__}: {link}", settings) for link in chain)
    return " <- ".join(" ".join(text.split())[:_MAX_LENGTH] for text in texts)


def _without_secrets(text: str, settings: Settings) -> str:
    for url in (settings.database_url, settings.redis_url, settings.smtp_url):
        for found in _URL_PASSWORD.finditer(url or ""):
            password = found[1] or found[2]
            text = text.replace(password, "***").replace(unquote(password), "***")
    return _TOKEN.sub(r"\1***", text)
