"""What an email says, and its rendering. One template gives the subject, the text and the HTML."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from tillwright import profile
from tillwright.errors import SetupError
from tillwright.invoices.presentation import formats, templates
from tillwright.profile import Profile
from tillwright.runtime.context import Context
from tillwright.runtime.settings import Settings

if TYPE_CHECKING:
    from jinja2 import Environment


class Letter(Struct, frozen=True):
    template: str
    to: str
    values: dict[str, Any]
    currency: str | None = None  # the shop's, if left out
    unsubscribe_token: str | None = None
    card_id: str | None = None  # of the gift card whose code is its `code` value


class Content(Struct, frozen=True):
    subject: str
    text: str
    html: str


def is_reachable(address: str) -> bool:
    """False for what erasure leaves in place of an address."""
    return "@" in address and not address.lower().endswith(".invalid")


def required_site(ctx: Context, shop: Profile) -> str:
    """For an email that is useless without its link. A sandbox's are read on the shop's own pages."""
    site = profile.storefront_url(ctx, shop)
    if not (site or shop.sandbox):
        raise SetupError("This email needs a link. Set TILLWRIGHT_PUBLIC_URL, or the shop's storefront_url.")
    return site or ""


def unsubscribe_page(ctx: Context, shop: Profile, token: str) -> str:
    return f"{required_site(ctx, shop)}/unsubscribe?token={token}"


def render(ctx: Context, shop: Profile, letter: Letter) -> Content:
    values = {
        **formats(shop.locale, shop.time_zone, letter.currency or shop.currency),
        "shop": shop,
        "site": profile.storefront_url(ctx, shop),
        "unsubscribe_url": letter.unsubscribe_token and unsubscribe_page(ctx, shop, letter.unsubscribe_token),
        **letter.values,
    }
    subject, text = _render(ctx.settings, letter.template, "txt", values)
    _, html = _render(ctx.settings, letter.template, "html", values)
    return Content(" ".join(subject.split()), re.sub(r"\n{3,}", "\n\n", text).strip() + "\n", html)


def _render(settings: Settings, name: str, form: str, values: dict[str, Any]) -> tuple[str, str]:
    jinja = _environment(settings, escaping=form == "html")
    parts = jinja.get_template(f"parts.{form}").make_module(values)
    body: Any = jinja.get_template(f"{name}.jinja").make_module(values | {"parts": parts})
    return str(body.subject), jinja.get_template(f"layout.{form}").render(values, subject=body.subject, body=body)


@cache
def _environment(settings: Settings, *, escaping: bool) -> "Environment":
    return templates(settings, "tillwright.notifications").overlay(autoescape=escaping)
