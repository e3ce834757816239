"""Checking what is left on a gift card."""

from typing import Any

from litestar import Response

from tillwright.errors import InvalidInput, NotFound, TooManyAttempts
from tillwright.gift_cards.balances import CardBalance
from tillwright.gift_cards.records import WHY_NOT, last_moment_before
from tillwright.values.dates import format_date
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper

PAGE = "/gift-card"


def balance_form(shopper: Shopper) -> Response[Any]:
    form = shopper.returned_form() or Form()
    return shopper.render("gift_card.html", form.status, form=form)


def check_balance(shopper: Shopper) -> Response[Any]:
    form = Form()  # without what was typed, which would be kept in a cookie
    try:
        card = shopper.shop.store.gift_card_balance(shopper.visit.text("code"), client=shopper.client)
    except (NotFound, InvalidInput):
        form.fault("code", WHY_NOT["unknown"])
    except TooManyAttempts as refusal:
        form.refuse(refusal)
    else:
        return shopper.visit.redirect(PAGE, _in_words(shopper, card), "good" if card.state == "active" else "caution")
    return shopper.back_to(PAGE, form)


def _in_words(shopper: Shopper, card: CardBalance) -> str:
    if card.state != "active":
        return WHY_NOT[card.state]
    words = f"The card ending in {card.ending} has {shopper.money(card.balance, card.currency)} left."
    if card.held:
        words += f" Another {shopper.money(card.held, card.currency)} is set aside for an order that is being paid."
    if last := last_moment_before(card.expires_at):
        words += f" It can be used until {format_date(last, shopper.profile.zone(), shopper.profile.locale)}."
    return words
