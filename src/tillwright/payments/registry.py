"""Which ways of paying a shop has, and which of them are ready."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from tillwright import profile
from tillwright.errors import InvalidInput, PaymentsNotConfigured, ProviderUnavailable, SetupError
from tillwright.payments.gift_card import GIFT_CARD, GiftCardPayment
from tillwright.payments.manual import ManualPayment
from tillwright.payments.paypal import setup as paypal
from tillwright.payments.provider import Capabilities, Provider
from tillwright.payments.stripe import setup as stripe
from tillwright.runtime.context import Context
from tillwright.values.fields import Currency

_NO_WAY_BACK = "needs an address to return to: TILLWRIGHT_PUBLIC_URL or the shop's storefront_url."


class PaymentChoice(Struct, frozen=True):
    name: str
    label: str
    choice: str
    has_page: bool
    holds: bool
    obstacle: str | None
    warning: str | None
    in_use: bool


def assemble(ctx: Context, own: Iterable[Provider] = ()) -> dict[str, Provider]:
    """In the order they are offered. One of the shop's own replaces a built-in one of the same name."""
    first, manual = (stripe.for_shop(ctx), paypal.for_shop(ctx)), ManualPayment()
    added: dict[str, Provider] = {}
    for provider in own:
        _check(provider)
        if added.setdefault(provider.name, provider) is not provider or provider.name == GIFT_CARD:
            raise SetupError(f"Two providers are named {provider.name!r}.")
    return {**{each.name: each for each in first}, **added, manual.name: added.get(manual.name, manual)}


def _check(provider: Provider) -> None:
    named = isinstance(provider, Provider) and re.fullmatch(r"[a-z][a-z0-9_]*", getattr(provider, "name", ""))
    if not (named and getattr(provider, "label", None)):
        raise SetupError(f"{provider!r} is not a Provider with a `label`, and a `name` in lower case.")
    if not isinstance(can := provider.capabilities, Capabilities):
        raise SetupError(f"The `capabilities` of the provider {provider.name!r} are not a Capabilities.")
    needed = {
        **dict.fromkeys(("create_session", "session", "payment"), can.payment_page),
        **dict.fromkeys(("capture", "void"), can.authorizes),
        "close_session": can.closes_page,
        "accept": can.accepts,
        "refund": True,
    }
    for method, is_needed in needed.items():
        if is_needed and getattr(type(provider), method) is getattr(Provider, method):
            raise SetupError(f"The provider {provider.name!r} needs a `{method}` method.")


def require(ctx: Context, name: str | None) -> Provider:
    """The one that a checkout or payment was made with."""
    if provider := _find(ctx, name):
        return provider
    raise ProviderUnavailable(f"The payment provider {name!r} is not set up in this process.")


def label(ctx: Context, name: str | None) -> str:
    return provider.label if (provider := _find(ctx, name)) else str(name)


def _find(ctx: Context, name: str | None) -> Provider | None:
    return GiftCardPayment() if name == GIFT_CARD else ctx.providers.get(name or "")


def with_pages(ctx: Context) -> list[Provider]:
    """Those that keep records of their own, and can be asked."""
    return [each for each in ctx.providers.values() if each.capabilities.payment_page and each.can_connect()]


def obstacles(ctx: Context, shop: profile.Profile, currency: str | None = None) -> Mapping[str, str | None]:
    """What each method lacks, or None where it is ready."""

    def lacks(provider: Provider) -> str | None:
        if currency and not provider.takes(currency):
            return f"{provider.label} does not take {currency}."
        is_stranded = provider.capabilities.payment_page and not profile.storefront_url(ctx, shop)
        return provider.obstacle(shop) or (f"{provider.label} {_NO_WAY_BACK}" if is_stranded else None)

    return {name: lacks(provider) for name, provider in ctx.providers.items()}


def check_name(ctx: Context, wanted: str | None) -> None:
    if wanted is not None and wanted not in ctx.providers:
        names = [name for name, method in describe(ctx).items() if method.in_use] or ctx.providers
        raise InvalidInput(f"payment_method: Use one of: {', '.join(sorted(names))}.", field="payment_method")


def choose(ctx: Context, shop: profile.Profile, wanted: str | None) -> Provider:
    considered = {name: why for name, why in obstacles(ctx, shop).items() if wanted in (None, name)}
    for name, why in considered.items():
        if why is None:
            return ctx.providers[name]
    raise PaymentsNotConfigured(" ".join(("This payment method is not set up.", *map(str, considered.values()))))


def available(ctx: Context, currency: Currency | None = None) -> list[str]:
    """The payment methods shoppers can use, the default first. With `currency`, only those that take it."""
    return [name for name, why in obstacles(ctx, profile.get(ctx), currency).items() if why is None]


def describe(ctx: Context, currency: Currency | None = None) -> dict[str, PaymentChoice]:
    """Every payment method by name, ready or not. With `currency`, not taking it is an obstacle too."""
    shop = profile.get(ctx)
    lacking = obstacles(ctx, shop, currency)

    def choice(p: Provider) -> PaymentChoice:
        has_page, holds = p.capabilities.payment_page, p.capabilities.authorizes
        return PaymentChoice(p.name, p.label, p.choice, has_page, holds, lacking[p.name], p.warning(), p.in_use(shop))

    return {name: choice(provider) for name, provider in ctx.providers.items()}
