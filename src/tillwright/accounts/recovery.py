"""Proving an email address, and setting a password.

These only record the request. The token is made when its email is sent, so that it is never stored unhashed.
"""

from datetime import timedelta
from typing import Literal

from tillwright.accounts import merge, ownership, sessions
from tillwright.accounts.account import Account, get
from tillwright.accounts.sessions import Session
from tillwright.customers import records, tokens
from tillwright.customers.records import customers
from tillwright.errors import InvalidInput, TooManyAttempts
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import hash_password, password_matches
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.values.fields import Label, Note, Password

ONE_EMAIL_IN = timedelta(seconds=30)  # so that a double click sends one
_DOUBLE_CLICK = timedelta(minutes=1)


def request_password_reset(ctx: Context, email: Label, *, client: str | None = None) -> None:
    """Emails a reset link. The reply is the same whether or not there is such an account."""
    ctx.throttle.count("account_email", client)
    try:
        _count_email_to(ctx, email, client)
    except TooManyAttempts:
        return
    with ctx.write() as tx:
        if row := records.row_by_email(tx, email):
            _ask_for_link(tx, "customer.password_reset_requested", row.id)


def reset_password(
    ctx: Context, token: Label, password: Password, *, cart_id: Label | None = None, client: str | None = None
) -> Session:
    """Sets a password from an emailed token, ends every other session, and signs in."""
    ctx.throttle.count("sign_in", client)
    hashed = hash_password(password)
    with ctx.read() as tx:
        holder = tokens.holder(tx, token, "reset")
    if holder:
        merge.complete_anothers_checkout(ctx, cart_id, holder.email)
    with ctx.write() as tx:
        customer_id = _spend(tx, token, "reset")
        ownership.reclaim(tx, records.require(tx, customer_id))
        tx.update(customers, customer_id, password_hash=hashed, email_verified=True)
        begun = _start_over(ctx, tx, customer_id, cart_id)
    return sessions.session(ctx, *begun)


def change_password(
    ctx: Context, customer_id: str, current_password: Note, password: Password, *, client: str | None = None
) -> Session:
    """Changes the password and ends every session. Use the new token."""
    ctx.throttle.count("sign_in", client)
    with ctx.read() as tx:
        row = tx.get(customers, customer_id)
    refusal = InvalidInput("The current password is wrong.", code="invalid_credentials", field="current_password")
    if not password_matches(row.password_hash if row else None, current_password) or row is None:
        raise refusal
    hashed = hash_password(password)
    with ctx.write() as tx:
        if not sessions.lock_if_password_stands(tx, row):
            raise refusal
        tx.update(customers, customer_id, password_hash=hashed)
        begun = _start_over(ctx, tx, customer_id, None)
    return sessions.session(ctx, *begun)


def request_verification(ctx: Context, customer_id: str, *, client: str | None = None) -> None:
    """Emails a new link to confirm the address."""
    ctx.throttle.count("account_email", client)
    customer = records.get(ctx, customer_id)
    if not customer.email_verified:
        _count_email_to(ctx, customer.email, client)
        with ctx.write() as tx:
            _ask_for_link(tx, "customer.verification_requested", customer_id)


def verify_email(ctx: Context, customer_id: str, token: Label) -> Account:
    """Confirms the address. It takes the session too, lest the inbox's owner vouch for a stranger's account."""
    with ctx.write() as tx:
        if _spend(tx, token, "verify") != customer_id:
            raise InvalidInput("This link is for another account.", code="invalid_token", field="token")
        tx.update(customers, customer_id, email_verified=True, unproven=False)
        events.record(tx, "customer.verified", customer_id)
    return get(ctx, customer_id)


def link_owner(ctx: Context, token: str, purpose: Literal["verify", "reset"]) -> str | None:
    """The id of the customer that an emailed link is for, while it still works. This does not spend it."""
    with ctx.read() as tx:
        customer = tokens.holder(tx, token, purpose)
    return customer.id if customer else None


def has_just_changed_password(ctx: Context, email: str) -> bool:
    with ctx.read() as tx:
        row = records.row_by_email(tx, email)
        lately = (event for event in events.about(tx, row.id) if event.at > tx.now - _DOUBLE_CLICK) if row else ()
        return any(event.type == "customer.password_changed" for event in lately)


def _ask_for_link(tx: Tx, request: str, customer_id: str) -> None:
    tx.get(customers, customer_id, lock=True)
    latest = events.latest_about(tx, customer_id)
    if not (latest and latest.type == request and latest.at > tx.now - ONE_EMAIL_IN):
        events.record(tx, request, customer_id)


def _count_email_to(ctx: Context, email: str, client: str | None) -> None:
    """So that many clients together cannot pass the limit for one."""
    ctx.throttle.count("account_email", client and f"to:{email.strip().lower()}")


def _spend(tx: Tx, token: str, purpose: tokens.Purpose) -> str:
    customer = tokens.holder(tx, token, purpose)
    if customer is None or not (records.require(tx, customer.id, lock=True) and tokens.revoke(tx, token)):
        raise InvalidInput("This link has expired or was already used.", code="invalid_token", field="token")
    return customer.id


def _start_over(ctx: Context, tx: Tx, customer_id: str, cart_id: str | None) -> sessions.Begun:
    tokens.revoke_all(tx, customer_id)
    events.record(tx, "customer.password_changed", customer_id)
    return sessions.begin(ctx, tx, records.require(tx, customer_id), cart_id)
