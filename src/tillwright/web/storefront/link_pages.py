"""What the two pages behind payment links share. The link is the whole authority, whoever's browser opens it."""

import math
from contextlib import suppress
from typing import Any

from litestar import Response

from tillwright.checkout import records
from tillwright.checkout.records import Checkout
from tillwright.errors import NotFound, Refusal, TooManyAttempts, Unavailable
from tillwright.payments.registry import PaymentChoice
from tillwright.web import problems
from tillwright.web.storefront.shopper import Shopper


def render(shopper: Shopper, template: str, status: int = 200, /, **context: Any) -> Response[Any]:
    """Without the browser's own cart, currency or account."""
    currency = context.pop("currency", shopper.profile.currency)

    def money(amount: int, in_currency: str = currency) -> str:
        return shopper.money(amount, in_currency)

    own = {"cart": None, "account": None, "currencies": [], "currency": currency, "guard": shopper.visit.guard}
    return shopper.render(template, status, **own | {"money": money} | context)


def ways_to_pay(shopper: Shopper, currency: str) -> list[PaymentChoice]:
    return [each for each in shopper.shop.profile.payment_methods(currency).values() if not each.obstacle]


def came_back(shopper: Shopper, paying_for: str, link: str | None = None) -> tuple[Checkout | None, bool]:
    """The checkout that the address names, if it is for this draft or order, and whether its provider answered."""
    checkouts, checkout_id = shopper.shop.checkout, shopper.visit.query("checkout")
    with suppress(NotFound):
        if checkout_id.isidentifier() and records.read(shopper.shop.ctx, checkout_id).cart_id == paying_for:
            try:
                return checkouts.confirm(checkout_id, cart_id=link and link[:255]), True
            except Unavailable:
                return checkouts.get(checkout_id, cart_id=link and link[:255]), False
    return None, True


def unconfirmed(shopper: Shopper, checkout: Checkout, reachable: bool, back: str) -> Response[Any]:
    context = {"checkout": checkout, "reachable": reachable, "back": back}
    return render(shopper, "link_unconfirmed.html", currency=checkout.currency, **context)


def why_not_opened(refusal: Refusal) -> str:
    if isinstance(refusal, TooManyAttempts):
        minutes = math.ceil(refusal.retry_after / 60)
        return f"A new payment page cannot be opened just yet. Try again in about {minutes} min."
    if isinstance(refusal, Unavailable):
        return "We could not open the payment page. Try again in a moment."
    return problems.for_shoppers(refusal).message
