"""Makes the adapter from a shop's settings."""

from tillwright import profile
from tillwright.errors import ProviderUnavailable
from tillwright.payments.stripe.adapter import StripeProvider
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


def sandbox_keys(tx: Tx) -> tuple[str, str]:
    """The local Stripe's secret key and webhook secret, which every node of a shop can work out."""
    return f"sk_test_{profile.key_for(tx, 'sandbox')}", f"whsec_{profile.key_for(tx, 'sandbox webhooks')}"


def for_shop(ctx: Context) -> StripeProvider:
    """A sandbox shop ignores real keys, and a live shop the sandbox."""
    settings = ctx.settings

    def sandbox_url() -> str:
        if settings.sandbox_url:
            return settings.sandbox_url
        with ctx.read() as tx:
            if announced := profile.sandbox_url(tx):
                return announced
        raise ProviderUnavailable("The sandbox is not running. Start `tillwright serve` or `tillwright sandbox`.")

    with ctx.read() as tx:
        shop = profile.key_for(tx, "shop id")
        if profile.current(tx).sandbox:
            keys = sandbox_keys(tx)
            return StripeProvider(*keys, shop=shop, sandbox_url=sandbox_url, background_reads_per_second=None)
    return StripeProvider(settings.stripe_secret_key or "", settings.stripe_webhook_secret or "", shop=shop)
