"""Which ways of paying a shop has set up."""

from tillwright import profile
from tillwright.errors import PaymentsNotConfigured, ProviderUnavailable
from tillwright.payments.provider import Provider
from tillwright.payments.records import Method
from tillwright.payments.stripe import StripeProvider
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


def sandbox_keys(tx: Tx) -> tuple[str, str]:
    """The local Stripe's secret key and webhook secret, which every node of a shop can work out."""
    return f"sk_test_{profile.key_for(tx, 'sandbox')}", f"whsec_{profile.key_for(tx, 'sandbox webhooks')}"


def configured_provider(ctx: Context) -> Provider | None:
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
    if settings.stripe_secret_key and settings.stripe_webhook_secret:
        return StripeProvider(settings.stripe_secret_key, settings.stripe_webhook_secret, shop=shop)
    return None


def require_provider(ctx: Context) -> Provider:
    if ctx.provider is None:
        raise ProviderUnavailable("Stripe's keys are not set in this process.")
    return ctx.provider


def obstacles(ctx: Context, shop: profile.Profile) -> dict[Method, str | None]:
    """What each method lacks, or None where it is ready."""
    stripe = None
    if ctx.provider is None:
        stripe = "Stripe needs TILLWRIGHT_STRIPE_SECRET_KEY and TILLWRIGHT_STRIPE_WEBHOOK_SECRET."
    elif not profile.storefront_url(ctx, shop):
        stripe = "Stripe needs an address to return to: TILLWRIGHT_PUBLIC_URL or the shop's storefront_url."
    return {"stripe": stripe, "manual": None if shop.manual_payment else "Manual payment is switched off."}


def choose(ctx: Context, shop: profile.Profile, wanted: Method | None) -> Method:
    considered = {method: why for method, why in obstacles(ctx, shop).items() if wanted in (None, method)}
    for method, why in considered.items():
        if why is None:
            return method
    raise PaymentsNotConfigured(" ".join(("This payment method is not set up.", *map(str, considered.values()))))


def available(ctx: Context) -> list[Method]:
    """The payment methods shoppers can use, the default first."""
    return [method for method, why in obstacles(ctx, profile.get(ctx)).items() if why is None]
