"""Makes the adapter from a shop's settings."""

from tillwright import profile
from tillwright.payments import sandbox_address
from tillwright.payments.paypal.adapter import PayPalProvider
from tillwright.payments.paypal.keys import Keys
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


def sandbox_secret(tx: Tx) -> str:
    """The local PayPal's client secret, which every node of a shop can work out."""
    return profile.key_for(tx, "sandbox paypal")


def for_shop(ctx: Context) -> PayPalProvider:
    """A sandbox shop ignores real keys, and a live shop the sandbox."""
    with ctx.read() as tx:
        shop = profile.key_for(tx, "shop id")
        if profile.current(tx).sandbox:
            return PayPalProvider(
                Keys("sandbox", sandbox_secret(tx), "SANDBOXWEBHOOK", "local"),
                shop=shop,
                address=lambda: f"{sandbox_address.find(ctx)}/paypal",
                clock=ctx.clock,
                background_reads_per_second=None,
            )
    given = ctx.settings
    keys = Keys(
        given.paypal_client_id or "", given.paypal_client_secret or "", given.paypal_webhook_id or "", given.paypal_mode
    )
    return PayPalProvider(keys, shop=shop, clock=ctx.clock)
