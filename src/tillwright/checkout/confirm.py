"""News of a payment, from the shopper's return or from Stripe. It only ever prompts a fresh reading."""

from tillwright import alerts
from tillwright.checkout import records, release
from tillwright.checkout.records import Checkout
from tillwright.errors import NotFound, TooManyAttempts
from tillwright.fulfillment import settle
from tillwright.orders.placing import has_order
from tillwright.payments.methods import require_provider
from tillwright.payments.provider import Prompt
from tillwright.runtime.context import Context


def confirm(ctx: Context, checkout_id: str, *, customer_id: str | None = None) -> Checkout:
    """Reads the payment now, and completes the checkout if it is paid."""
    checkout = records.read(ctx, checkout_id, customer_id)
    if checkout.check_at and checkout.session_id:
        try:
            ctx.throttle.count("payment_check", checkout.id)
        except TooManyAttempts:  # a page that polls hard still sees what the webhook records
            return records.view(ctx, checkout, customer_id)
        checkout = release.conclude(ctx, checkout, require_provider(ctx).session(checkout.session_id))
    return records.view(ctx, checkout, customer_id)


def handle_webhook(ctx: Context, body: bytes, signature: str) -> None:
    """Takes a Stripe event as it arrived: the raw body and the `Stripe-Signature` header."""
    if ctx.provider is None:
        raise NotFound("Stripe is not set up for this shop.")
    if prompt := ctx.provider.read_webhook(body, signature):
        act_on(ctx, prompt)


def act_on(ctx: Context, prompt: Prompt) -> bool:
    """Returns whether the provider had to be asked."""
    if prompt.payment and (asked := settle.refresh(ctx, prompt)) is not None:
        return asked
    if prompt.session_id is None:
        return False
    with ctx.read() as tx:
        checkout = records.find(tx, prompt.checkout_id or "")
        if checkout is None and has_order(tx, prompt.checkout_id or ""):  # cleaned up long since
            return False
    if checkout and checkout.state == "completed" and checkout.session_id == prompt.session_id:
        return False
    session = require_provider(ctx).session(prompt.session_id)
    if checkout and checkout.session_id == session.id:
        release.conclude(ctx, checkout, session)
    elif session.paid:
        message = f"Payment {session.paid.reference} belongs to no checkout of this shop. See Stripe's dashboard."
        with ctx.write() as tx:
            alerts.raise_alert(tx, "payment_without_order", session.id, message)
    return True
