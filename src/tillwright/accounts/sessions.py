"""Registering, and signing in and out."""

from msgspec import Struct

from tillwright.accounts import ownership
from tillwright.accounts.account import Account, as_account
from tillwright.accounts.merge import complete_anothers_checkout, merge
from tillwright.carts import lines
from tillwright.carts.current import CurrentCart, gather
from tillwright.carts.views import Cart, view
from tillwright.checkout import expiry
from tillwright.customers import records, tokens
from tillwright.customers.records import Customer, NewCustomer
from tillwright.errors import NotSignedIn
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import hash_password, password_matches
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.outbox import events
from tillwright.values.fields import Label, Note, Password


class Session(Struct, frozen=True):
    token: str
    customer: Account
    cart: Cart  # the customer's own, with the guest cart merged in


# A session short of its priced cart, which is worked out after commit.
Begun = tuple[str, Customer, CurrentCart]


def register(
    ctx: Context,
    email: Label,
    password: Password,
    *,
    name: Label = "",
    cart_id: Label | None = None,
    client: str | None = None,
) -> Session:
    """Makes an account and signs it in. An email asks the customer to confirm the address."""
    ctx.throttle.count("account_email", client)
    hashed = hash_password(password)
    complete_anothers_checkout(ctx, cart_id, email.strip())
    with ctx.write() as tx:
        customer = records.add(tx, NewCustomer(email=email, name=name), hashed)
        events.record(tx, "customer.verification_requested", customer.id)
        begun = begin(ctx, tx, customer, cart_id)
    return session(ctx, *begun)


def sign_in(
    ctx: Context, email: Label, password: Note, *, cart_id: Label | None = None, client: str | None = None
) -> Session:
    """Signs a customer in, and merges the guest cart into theirs."""
    ctx.throttle.count("sign_in", client)
    with ctx.read() as tx:
        row = records.row_by_email(tx, email)
    refusal = NotSignedIn("The email or password is wrong.", code="invalid_credentials")
    if not password_matches(row.password_hash if row else None, password) or row is None:
        raise refusal
    complete_anothers_checkout(ctx, cart_id, row.email)
    with ctx.write() as tx:
        if (customer := lock_if_password_stands(tx, row)) is None:
            raise refusal
        begun = begin(ctx, tx, customer, cart_id)
    return session(ctx, *begun)


def mint(ctx: Context, customer_id: str, *, cart_id: Label | None = None) -> Session:
    """Starts a session for a customer whom the shop's own sign-in has already identified.

    An account that someone registered and never verified is emptied first, and they are signed out.
    """
    if cart_id:
        complete_anothers_checkout(ctx, cart_id, records.get(ctx, customer_id).email)
    with ctx.write() as tx:
        customer = ownership.reclaim(tx, records.require(tx, customer_id, lock=True))
        begun = begin(ctx, tx, customer, cart_id)
        events.record(tx, "customer.token_minted", customer_id)
    return session(ctx, *begun)


def sign_out(ctx: Context, token: str) -> None:
    """Ends a session."""
    with ctx.write() as tx:
        tokens.revoke(tx, token)


def authenticate(ctx: Context, token: str) -> Account:
    with ctx.read() as tx:
        customer = tokens.holder(tx, token, "session")
    if customer is None:
        raise NotSignedIn("That session has ended. Sign in again.")
    return as_account(customer)


def lock_if_password_stands(tx: Tx, seen: Row) -> Customer | None:
    """A password is checked outside any transaction, and may have been reset meanwhile."""
    now = tx.get(records.customers, seen.id, lock=True)
    return records.from_row(now) if now and now.password_hash == seen.password_hash else None


def begin(ctx: Context, tx: Tx, customer: Customer, cart_id: str | None) -> Begun:
    cart = merge(tx, customer.id, cart_id)
    return tokens.issue(tx, customer, "session"), customer, gather(ctx, tx, cart)


def session(ctx: Context, token: str, customer: Customer, current: CurrentCart) -> Session:
    cart = current.cart
    if not cart.open_checkouts:
        return Session(token, as_account(customer), view(current))
    expiry.end_due(ctx, cart.open_checkouts)  # those that the merge has superseded
    return Session(token, as_account(customer), lines.get(ctx, cart.id, customer_id=customer.id))
