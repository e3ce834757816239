"""The sandbox that belongs to a shop: its local Stripe, which also serves PayPal's stand-in."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from tillwright.payments.paypal.setup import sandbox_secret
from tillwright.payments.stripe.reading import PAYMENT_EVENTS, SESSION_EVENTS
from tillwright.payments.stripe.setup import sandbox_keys
from tillwright.sandbox import Sandbox
from tillwright.shop import Shop


def sandbox_for(shop: Shop, public_url: str | None = None, webhook_url: str | None = None) -> Sandbox:
    """Its state lies in a file beside a SQLite shop, and in the shop's own database on PostgreSQL."""
    db = shop.ctx.db
    with shop.ctx.read() as tx:
        (secret_key, webhook_secret), paypal_secret = sandbox_keys(tx), sandbox_secret(tx)
    return Sandbox(
        db.url.set(database=f"{db.file}.sandbox") if db.file else db.url,
        secret_key,
        webhook_secret,
        public_url,
        webhook_url,
        lambda: shop.ctx.clock().timestamp(),
        delay=shop.ctx.settings.sandbox_delay,
        webhook_events=(*SESSION_EVENTS, *PAYMENT_EVENTS),
        paypal_secret=paypal_secret,
    )


@contextmanager
def local_stripe(
    shop: Shop, *, public_url: str | None = None, webhook_url: str | None = None, port: int = 0
) -> Iterator[tuple[Sandbox, str]]:
    """Runs the sandbox on a loopback port of its own, and gives its address."""
    with (
        closing(sandbox_for(shop, public_url, webhook_url)) as sandbox,
        sandbox.serve(port) as url,
        sandbox.running(),
    ):
        yield sandbox, url
