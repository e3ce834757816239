"""Makes the adapter from a shop's settings."""

from functools import partial

from tillwright import profile
from tillwright.payments import sandbox_address
from tillwright.payments.stripe.adapter import StripeProvider
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


def sandbox_keys(tx: Tx) -> tuple[str, str]:
    """The local Stripe's secret key and webhook secret, which every node of a shop can work out."""
    return f"sk_test_{profile.key_for(tx, 'sandbox')}", f"whsec_{profile.key_for(tx, 'sandbox webhooks')}"


def for_shop(ctx: Context) -> StripeProvider:
    """A sandbox shop ignores real keys, and a live shop the sandbox."""
    settings = ctx.settings

    with ctx.read() as tx:
        shop = profile.key_for(tx, "shop id")
        if profile.current(tx).sandbox:
            keys, sandbox_url = sandbox_keys(tx), partial(sandbox_address.find, ctx)
            return StripeProvider(*keys, shop=shop, sandbox_url=sandbox_url, background_reads_per_second=None)
    return StripeProvider(settings.stripe_secret_key or "", settings.stripe_webhook_secret or "", shop=shop)
