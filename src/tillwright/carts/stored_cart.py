"""A cart is one row, so that changing it is one write however many lines it has."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Table, Text, bindparam, select

from tillwright import profile
from tillwright.carts.staff_terms import StaffTerms
from tillwright.errors import Conflict, NotFound
from tillwright.gift_cards.types import Gift
from tillwright.pricing import Place
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import VERSION_COLUMN
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata, present
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant
from tillwright.values.ids import is_same_secret, unguessable_id

_CONTACT_AND_DELIVERY = (
    *("email", "name", "shipping_address", "shipping_place", "billing_address"),
    *("shipping_method", "pickup_point", "note"),
)


class Line(Struct, frozen=True, array_like=True):
    id: str
    sku: str
    title: str  # to name it by, should the product be deleted
    quantity: int
    price_when_added: int | None  # shown, never charged
    added_at: Instant
    sku_reuses: int = 0  # when it was added; after another, the SKU names a different product
    gifts: tuple[Gift, ...] = ()  # for gift cards, one for each unit; the rest go to the buyer

    def with_quantity(self, quantity: int) -> "Line":
        """Further units go where the last one does."""
        more = self.gifts[-1:] * (quantity - self.quantity) if len(self.gifts) == self.quantity else ()
        return replace(self, quantity=quantity, gifts=(self.gifts + more)[:quantity])


class Contents(Struct, frozen=True, omit_defaults=True):
    lines: tuple[Line, ...] = ()
    codes: tuple[str, ...] = ()
    email: str | None = None  # a customer's own is not copied here, so that the cart follows a change to it
    name: str | None = None
    shipping_address: Address | None = None
    shipping_place: Place | None = None
    billing_address: Address | None = None
    shipping_method: str | None = None
    pickup_point: str | None = None
    note: str | None = None
    metadata: dict[str, str] = {}
    from_address_book: tuple[Address, ...] = ()
    round: str = ""  # random, and new after each order, so that a page from before the order is known for one
    last_order: tuple[str, str] | None = None  # its round and its id
    copy_of: tuple[str, str] | None = None  # the id and round of the cart that a reminder was about
    gift_cards: dict[str, str | None] = {}  # by id, the end of the code that each was added by
    use_store_credit: bool = False
    draft: StaffTerms | None = None
    link_round: str = ""  # random, and new whenever a draft is given to someone else, which ends its old link
    email_by_link: bool = False  # a draft's was typed by the holder of its link, who may therefore correct it

    def checkout_depends_on(self) -> object:
        """What an open checkout cannot outlast a change to. A draft is paid for whole."""
        goods = self.draft and (self.draft, [(line.sku, line.quantity) for line in self.lines])
        return self.contact_and_delivery(), self.gift_cards, self.use_store_credit, goods

    def gifts(self) -> dict[str, tuple[Gift, ...]]:
        return {line.sku: line.gifts for line in self.lines if line.gifts}

    def contact_and_delivery(self) -> dict[str, object]:
        return {field: getattr(self, field) for field in _CONTACT_AND_DELIVERY}


carts = Table(
    "carts",
    metadata,
    column("id", Key, primary_key=True),
    column("customer_id", Key, nullable=True),
    column("currency", Text),
    column("open_checkouts", Json(tuple[str, ...])),  # one, except just after two carts were merged
    column("active_at", Moment, index=True),  # to ten minutes, so that most edits leave the index alone
    column("email", Key, nullable=True),  # in lower case
    column("contents", Json(Contents)),
    present("carts", "customer_id", unique=True),
    column("draft", Text, nullable=True),  # open or ordered
    present("carts", "email"),
    present("carts", "draft", "id"),
)
_c = carts.c
_CART = select(_c.id, _c.customer_id, _c.currency, _c.open_checkouts, _c.contents, VERSION_COLUMN)
_BY_ID = _CART.where(_c.id == bindparam("cart"))
_LOCKED = _BY_ID.with_for_update(of=carts, key_share=True)
_OF_CUSTOMER = select(_c.id).where(_c.customer_id == bindparam("customer"))


@dataclass(slots=True)
class StoredCart:
    id: str
    customer_id: str | None
    currency: str
    open_checkouts: tuple[str, ...] = ()
    contents: Contents = Contents()  # noqa: RUF009
    link: str | None = None  # that a draft was opened by, which its holder is shown in place of its id

    @property
    def buyer_id(self) -> str | None:
        """The customer whose order it would be. A draft is for one, without being their cart."""
        return self.contents.draft.customer_id if self.contents.draft else self.customer_id

    def require_shoppers_own(self) -> None:
        if self.contents.draft:
            raise Conflict("The shop put this order together. Ask them to change it.", code="draft_locked")

    def change(self, **changes: object) -> None:
        self.contents = replace(self.contents, **changes)

    def set_currency(self, currency: str) -> None:
        if currency != self.currency:
            self.currency = currency
            self.change(lines=tuple(replace(line, price_when_added=None) for line in self.contents.lines))

    def remove_ordered(self, order_id: str, ordered: Mapping[str, int]) -> None:
        """Keeps only the goods added since the checkout began: the next person at this browser may be another."""
        left = (
            replace(line, quantity=line.quantity - taken, gifts=line.gifts[taken:])
            for line in self.contents.lines
            if (taken := ordered.get(line.sku, 0)) < line.quantity
        )
        lines, draft = ((), StaffTerms()) if self.contents.draft else (tuple(left), None)
        last_order, link_round = (self.contents.round, order_id), self.contents.link_round
        self.contents = Contents(lines, round=_new_round(), last_order=last_order, draft=draft, link_round=link_round)

    def renew_link(self) -> None:
        self.change(link_round=_new_round(), email_by_link=False)

    def note_addresses_from(self, book: Collection[Address]) -> None:
        chosen = (self.contents.shipping_address, self.contents.billing_address)
        self.change(from_address_book=tuple(address for address in book if address in chosen))

    def follow_address_book(self, book: Collection[Address]) -> None:
        """Forgets an address that was taken from the book, and has since been changed or removed there."""
        gone = [address for address in self.contents.from_address_book if address not in book]
        if self.contents.shipping_address in gone:
            self.change(shipping_address=None, shipping_place=None)
        if self.contents.billing_address in gone:
            self.change(billing_address=None)


def new(customer_id: str | None, currency: str, kind: str = "cart") -> StoredCart:
    return StoredCart(unguessable_id(kind), customer_id, currency, (), Contents(round=_new_round()))


def copy(cart: StoredCart) -> StoredCart:
    """Its goods and codes alone. Until the copy is changed, it lasts only while that cart is there and unordered."""
    made = new(None, cart.currency)
    made.change(lines=cart.contents.lines, codes=cart.contents.codes, copy_of=(cart.id, cart.contents.round))
    return made


def _new_round() -> str:
    return secrets.token_hex(6)


def find(tx: Tx, cart_id: str, *, lock: bool = False) -> StoredCart | None:
    row = tx.one(_LOCKED if lock else _BY_ID, cart=cart_id)
    if row is None:
        return None
    *cart, tx.rules_version = row
    return StoredCart(*cart)


def link_to(tx: Tx, draft: StoredCart) -> str:
    """What a shopper gives as a draft's cart id. Its own id is no secret: staff, events and lists show it."""
    return f"{draft.id}.{profile.key_for(tx, f'draft {draft.id} {draft.contents.link_round}')}"


def id_in(link: str) -> str:
    return link.partition(".")[0]


def require_draft(tx: Tx, draft_id: str, *, lock: bool = False) -> StoredCart:
    """For staff."""
    cart = find(tx, draft_id, lock=lock)
    if cart is None or cart.contents.draft is None:
        raise NotFound("There is no such draft.")
    return cart


def require(tx: Tx, cart_id: str, customer_id: str | None, *, lock: bool = False) -> StoredCart:
    """A guest's cart opens to its id, a customer's only to that customer, and a draft only to its link."""
    cart = find(tx, id_in(cart_id), lock=lock)
    if cart and cart.contents.draft:
        cart.link = link_to(tx, cart)
    if (
        cart is None
        or not is_same_secret(cart_id, cart.link or cart.id)
        or cart.customer_id not in (None, customer_id)
        or _is_outdated_copy(tx, cart)
    ):
        raise NotFound("There is no such cart.")
    cart.change(copy_of=None)  # so that saving it makes it a cart in its own right
    return cart


def _is_outdated_copy(tx: Tx, cart: StoredCart) -> bool:
    if cart.contents.copy_of is None:
        return False
    original_id, copied_round = cart.contents.copy_of
    original = find(tx, original_id)
    return original is None or original.contents.round != copied_round


def id_for_customer(tx: Tx, customer_id: str) -> str | None:
    cart_id: str | None = tx.scalar(_OF_CUSTOMER, customer=customer_id)
    return cart_id


def save(tx: Tx, cart: StoredCart, *, is_new: bool = False) -> None:
    values = {
        "currency": cart.currency,
        "open_checkouts": cart.open_checkouts,
        "active_at": tx.now.replace(minute=tx.now.minute // 10 * 10, second=0, microsecond=0),
        "email": cart.contents.email and cart.contents.email.lower(),
        "contents": cart.contents,
    }
    if cart.contents.draft:
        values["draft"] = "ordered" if cart.contents.last_order else "open"
    if is_new:
        tx.insert(carts, id=cart.id, customer_id=cart.customer_id, **values)
    else:
        tx.update(carts, cart.id, **values)
