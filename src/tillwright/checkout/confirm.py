"""News of a payment, from the shopper's return or from its provider. It only ever prompts a fresh reading."""

from collections.abc import Mapping

from tillwright import alerts
from tillwright.after_sale import payment
from tillwright.checkout import records, release
from tillwright.checkout.records import Checkout
from tillwright.errors import NotFound, TooManyAttempts
from tillwright.orders.place import has_order
from tillwright.payments import registry
from tillwright.payments.provider import Prompt, Provider
from tillwright.runtime.context import Context
from tillwright.values.fields import Label


def confirm(
    ctx: Context, checkout_id: str, *, cart_id: Label | None = None, customer_id: str | None = None
) -> Checkout:
    """Reads the payment now, and completes the checkout if it is paid. A guest's `cart_id` gets the order's own key."""
    checkout = records.read(ctx, checkout_id, customer_id)
    if checkout.check_at and checkout.session_id:
        try:
            ctx.throttle.count("payment_check", checkout.id)
        except TooManyAttempts:  # a page that polls hard still sees what the webhook records
            return records.view(ctx, checkout, customer_id, cart_id)
        checkout = release.conclude(ctx, checkout, checkout.provider(ctx).session(checkout.session_id))
    return records.view(ctx, checkout, customer_id, cart_id)


def handle_webhook(ctx: Context, body: bytes, signature: str | Mapping[str, str], provider: str | None = None) -> None:
    """Takes a provider's event as it arrived: the raw body, and its signature header or all its headers."""
    name = provider or next(iter(ctx.providers))
    sender = next((each for each in registry.with_pages(ctx) if each.name == name), None)
    if sender is None:
        raise NotFound("That payment provider is not set up for this shop.")
    given = {sender.signature_header: signature} if isinstance(signature, str) else signature
    if prompt := sender.read_webhook(body, {header.lower(): value for header, value in given.items()}):
        act_on(ctx, sender, prompt)


def act_on(ctx: Context, provider: Provider, prompt: Prompt) -> bool:
    """Returns whether the provider had to be asked."""
    if prompt.payment and (asked := payment.refresh(ctx, provider, prompt)) is not None:
        return asked
    if prompt.session_id is None:
        return False
    with ctx.read() as tx:
        checkout = records.find(tx, prompt.checkout_id or "")
        if checkout is None and has_order(tx, prompt.checkout_id or ""):  # cleaned up long since
            return False
    if checkout and checkout.state == "completed" and checkout.session_id == prompt.session_id:
        return False
    session = provider.session(prompt.session_id)
    if checkout and (checkout.terms.payment_method, checkout.session_id) == (provider.name, session.id):
        release.conclude(ctx, checkout, session)
    elif session.paid and payment.refresh(ctx, provider, Prompt(payment=session.paid.reference)) is None:
        advice = f"See {provider.label}'s dashboard."
        message = f"Payment {session.paid.reference} belongs to no checkout of this shop. {advice}"
        with ctx.write() as tx:
            alerts.raise_alert(tx, "payment_without_order", session.id, message)
    return True
