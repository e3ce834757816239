"""The record of a checkout."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Boolean, Index, Integer, Table, Text, bindparam, false, select

from tillwright.carts import stored_cart
from tillwright.carts.stored_cart import StoredCart
from tillwright.checkout import timing
from tillwright.errors import NotFound
from tillwright.gift_cards.ledger import NewEntry
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import Placed
from tillwright.orders import access
from tillwright.orders.snapshot import Contact, Terms
from tillwright.orders.tables import totals_columns
from tillwright.payments import registry
from tillwright.payments.provider import Provider, SessionRequest
from tillwright.pricing import Totals
from tillwright.promotions.slots import Shopper
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx, idempotency
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata, present
from tillwright.values.fields import Instant, Label
from tillwright.values.ids import is_same_secret

CheckoutState = Literal["open", "completed", "abandoned", "expired"]


class Claims(Struct, frozen=True):
    """What a checkout takes, and enough to take it again should its payment come after its release."""

    stock: list[Placed]
    sources: list[str]
    backorderable: list[str]
    promotions: dict[str, str | None]  # id: code


class StoredCheckout(Struct, kw_only=True):
    id: str
    cart_id: str
    pays_order: bool = False  # for a payment link, whose `cart_id` is its order's id
    customer_id: str | None
    client: str | None  # until it is paid for, to limit what one client takes
    state: CheckoutState
    created_at: Instant
    expires_at: Instant  # of the hold
    ended_at: Instant | None = None
    # When the sweep should next ask its provider about it. None once that has confirmed how it ended.
    check_at: Instant | None = None
    order_id: str | None = None
    session_id: str | None = None
    payment_url: str | None = None
    request: SessionRequest | None = None
    accepts: int = 0  # how often the shop has set out to accept an approval, each of which may have moved money
    claims: Claims
    contact: Contact
    terms: Terms

    @property
    def shopper(self) -> Shopper:
        return Shopper(self.contact.email.lower(), self.customer_id)

    @property
    def is_of_draft(self) -> bool:
        return self.cart_id.startswith("draft_")

    def provider(self, ctx: Context) -> Provider:
        return registry.require(ctx, self.terms.payment_method)

    def ran_out(self, now: datetime) -> bool:
        """Whether its payment page has closed, or has too little time left for its provider to open it."""
        if self.request is None:
            return False
        closes = self.request.expires_at
        return now >= (closes if self.session_id else closes - timing.PAYMENT_WINDOW)

    def card_entries(self, kind: Literal["hold", "release"]) -> list[NewEntry]:
        sign = -1 if kind == "hold" else 1
        return [NewEntry(share.id, kind, sign * share.amount, self.id) for share in self.terms.gift_cards]

    def releases(self) -> list[NewMovement]:
        """The movements that end its hold."""
        return [NewMovement("release", part.sku, part.location, part.quantity, self.id) for part in self.claims.stock]


checkouts = Table(
    "checkouts",
    metadata,
    column("id", Key, primary_key=True),
    column("cart_id", Key),
    column("customer_id", Key, nullable=True),
    column("client", Key, nullable=True),
    column("email", Key, index=True),  # in lower case
    column("state", Text),
    column("created_at", Moment),
    column("expires_at", Moment),
    column("ended_at", Moment, nullable=True),
    column("check_at", Moment, nullable=True),
    column("order_id", Key, nullable=True),
    column("session_id", Key, nullable=True),
    column("payment_url", Text, nullable=True),
    *totals_columns(),
    column("request", Json(SessionRequest), nullable=True),
    column("claims", Json(Claims)),
    column("contact", Json(Contact)),
    column("terms", Json(Terms)),
    column("accepts", Integer, server_default="0"),
    column("pays_order", Boolean, server_default=false()),
    Index(None, "cart_id", "created_at"),
    Index(None, "state", "expires_at"),
    present("checkouts", "client"),
    present("checkouts", "customer_id"),
    present("checkouts", "check_at"),
)

_END_SOON = checkouts.update().where(checkouts.c.id == bindparam("checkout"), checkouts.c.state == "open")
_OPEN = select(checkouts.c.id).where(checkouts.c.cart_id == bindparam("order"), checkouts.c.state == "open")


class Checkout(Struct, frozen=True):
    id: str
    state: CheckoutState
    currency: str
    totals: Totals
    to_pay: int  # by its payment method, after gift cards
    payment_method: str | None
    payment_url: str | None
    expires_at: Instant
    order_id: str | None
    key: str | None  # opens its order. Only its customer, and the holder of a guest's cart, get the order's own


def view(ctx: Context, checkout: StoredCheckout, customer_id: str | None, cart_id: str | None = None) -> Checkout:
    """Its id is in events and ledgers, so it proves nothing. The customer's session or the cart's id does."""
    quote, method = checkout.terms.quote, checkout.terms.payment_method
    return Checkout(
        checkout.id,
        checkout.state,
        quote.currency,
        quote.totals,
        checkout.terms.to_pay,
        method,
        _payment_url(checkout, cart_id),
        checkout.expires_at,
        checkout.order_id,
        _key(ctx, checkout, customer_id, cart_id),
    )


def _payment_url(checkout: StoredCheckout, cart_id: str | None) -> str | None:
    if checkout.state != "open" or checkout.request is None:
        return None
    # A provider's page leads back to a draft's link, so it is only for someone who has that.
    if checkout.is_of_draft and not is_same_secret(cart_id, checkout.request.cancel_url.rpartition("/")[2]):
        return None
    return checkout.payment_url


def _key(ctx: Context, checkout: StoredCheckout, customer_id: str | None, cart_id: str | None) -> str | None:
    if not (checkout.order_id and checkout.ended_at):
        return None
    is_customer = customer_id is not None and customer_id == checkout.customer_id
    if not is_customer and ctx.clock() >= checkout.ended_at + timing.KEY_SHOWN:
        return None
    is_guests_cart = not (checkout.customer_id or checkout.is_of_draft) and is_same_secret(cart_id, checkout.cart_id)
    is_owner = (is_customer or is_guests_cart) and not checkout.pays_order
    return (access.key_of if is_owner else access.link_key_of)(ctx, checkout.order_id)


def insert(tx: Tx, checkout: StoredCheckout) -> None:
    tx.insert(checkouts, **asdict(checkout), **asdict(checkout.terms.quote.totals), email=checkout.shopper.email)


def find(tx: Tx, checkout_id: str, *, lock: bool = False) -> StoredCheckout | None:
    row = tx.get(checkouts, checkout_id, lock=lock)
    return row and StoredCheckout(**{field: getattr(row, field) for field in StoredCheckout.__struct_fields__})


def open_for(tx: Tx, cart: StoredCart) -> list[StoredCheckout]:
    return [found for checkout_id in cart.open_checkouts if (found := find(tx, checkout_id))]


def open_for_order(tx: Tx, order_id: str) -> list[StoredCheckout]:
    return [found for checkout_id in tx.scalars(_OPEN, order=order_id) if (found := find(tx, checkout_id))]


def first_result(tx: Tx, once: Once) -> StoredCheckout | None:
    """A start that died before it had a payment page, and can no longer get one, is no result."""
    if (known := once.recall(tx)) is None:
        return None
    if (checkout := find(tx, known)) is None:
        raise NotFound("The checkout this idempotency key started has ended and been removed.")
    if checkout.session_id is None and checkout.ran_out(tx.now):
        idempotency.forget(tx, once.scope, known)
        return None
    return checkout


def end_soon(tx: Tx, checkout_ids: Iterable[str]) -> None:
    """Makes open checkouts due, so that the next sweep closes their payment pages."""
    for checkout_id in checkout_ids:
        tx.run(_END_SOON, checkout=checkout_id, check_at=tx.now)


def read(ctx: Context, checkout_id: str, customer_id: str | None = None) -> StoredCheckout:
    """Its unguessable id opens it, except to someone signed in as another customer."""
    with ctx.read() as tx:
        checkout = find(tx, checkout_id)
    if checkout is None or (customer_id and checkout.customer_id not in (None, customer_id)):
        raise NotFound("There is no such checkout.")
    return checkout


def get(ctx: Context, checkout_id: str, *, cart_id: Label | None = None, customer_id: str | None = None) -> Checkout:
    """A checkout as it was last recorded."""
    return view(ctx, read(ctx, checkout_id, customer_id), customer_id, cart_id)


def lock_with_cart(tx: Tx, seen: StoredCheckout) -> tuple[StoredCheckout, StoredCart | None]:
    cart = stored_cart.find(tx, seen.cart_id, lock=True)
    if cart is None and (moved := find(tx, seen.id)) and moved.cart_id != seen.cart_id:  # a sign-in merged it
        cart = stored_cart.find(tx, moved.cart_id, lock=True)
    checkout = find(tx, seen.id, lock=True)
    if checkout is None:
        raise NotFound("There is no such checkout.")
    return checkout, cart


def end(tx: Tx, checkout: StoredCheckout, cart: StoredCart | None, **changes: object) -> None:
    """The caller holds the checkout's lock and saw its state, which is what makes a hold end once."""
    for name, value in changes.items():
        setattr(checkout, name, value)
    tx.update(checkouts, checkout.id, client=None, **changes)
    if cart:
        cart.open_checkouts = tuple(other for other in cart.open_checkouts if other != checkout.id)
        stored_cart.save(tx, cart)
