"""Staff issue a card, give store credit, or change what is on a card."""

from msgspec.structs import asdict

from tillwright.customers import records as customers
from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.gift_cards import codes, issuing, ledger, records
from tillwright.gift_cards.changes import CardWithCode, check_expiry, recipient, with_code
from tillwright.gift_cards.ledger import NewEntry
from tillwright.gift_cards.records import StoredCard
from tillwright.gift_cards.types import Change, NewGiftCard, Value
from tillwright.gift_cards.views import GiftCard, view
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.validation import check_currencies
from tillwright.values.fields import MAX_TOTAL, Currency, IdempotencyKey, Name
from tillwright.values.ids import new_id
from tillwright.values.money import format_money


def create(ctx: Context, card: NewGiftCard, *, idempotency_key: IdempotencyKey | None = None) -> CardWithCode:
    """Issues a gift card. Its `code` is shown only now. A repeat gives the same card, with one more code for it."""
    check_currencies([card.currency], "currency")
    once = Once("gift cards", idempotency_key, card)
    with ctx.write() as tx:
        if idempotency_key:
            tx.lock(f"gift card {idempotency_key}")
        if earlier := once.recall(tx):
            card_id, ending = earlier.split()
            made = records.require(tx, card_id, lock=True)
            return with_code(tx, made) if made.ending == ending else CardWithCode(**asdict(view(made, tx.now)))
        check_expiry(tx, card.expires_at)
        if card.message and card.email is None:
            raise InvalidInput("A `message` is sent by email, so give an `email` too.", field="email")
        if card.customer_id is not None:
            _lock_customer(tx, card.customer_id)
        given = asdict(card)
        given["email"] = None if card.email is None else recipient(ctx, tx, card.email)
        del given["amount"]
        made = StoredCard(
            id=issuing.new_card_id(),
            source="staff",
            ending=codes.new_ending(),
            email_waits=card.email is not None,
            created_at=tx.now,
            **given,
        )
        issuing.issue(tx, made, card.amount)
        once.remember(tx, f"{made.id} {made.ending}")
        return with_code(tx, records.require(tx, made.id))


def give_credit(
    ctx: Context,
    customer_id: str,
    *,
    amount: Value,
    currency: Currency,
    reason: Name,
    idempotency_key: IdempotencyKey | None = None,
) -> GiftCard:
    """Adds to a customer's store credit, which needs no code and never expires."""
    check_currencies([currency], "currency")
    once = Once(f"store credit {customer_id}", idempotency_key, (amount, currency, reason))
    with ctx.write() as tx:
        customer = customers.require(tx, customer_id, lock=True)
        if (card_id := once.recall(tx)) is None:
            card_id = issuing.credit_account(tx, currency=currency, customer_id=customer.id, email=customer.email)
            _adjust(tx, records.require(tx, card_id, lock=True), amount, reason)
            once.remember(tx, card_id)
        return view(records.require(tx, card_id), tx.now)


def adjust(
    ctx: Context, card_id: str, *, amount: Change, reason: Name, idempotency_key: IdempotencyKey | None = None
) -> GiftCard:
    """Adds to a card's balance, or with a negative `amount` takes from it."""
    if not amount:
        raise InvalidInput("An amount of 0 would change nothing.", field="amount")
    once = Once(card_id, idempotency_key, (amount, reason))
    with ctx.write() as tx:
        card = records.require(tx, card_id, lock=True)
        if once.recall(tx) is None:
            _adjust(tx, card, amount, reason)
            once.remember(tx, card.id)
        return view(records.require(tx, card_id), tx.now)


def _adjust(tx: Tx, card: StoredCard, amount: int, reason: str) -> None:
    if not reason.strip():
        raise InvalidInput("Give a reason.", field="reason")
    if card.balance + amount < 0:
        message = f"There is only {format_money(card.balance, card.currency)} on this card."
        raise Conflict(message, code="exceeds_balance", balance=card.balance, field="amount")
    if card.balance + amount > MAX_TOTAL:
        raise InvalidInput("That is more than a card can hold.", field="amount")
    ledger.apply(tx, [NewEntry(card.id, "adjust", amount, new_id("adj"), note=reason.strip())])


def _lock_customer(tx: Tx, customer_id: str) -> None:
    """So that they are not erased meanwhile."""
    try:
        customers.require(tx, customer_id, lock=True)
    except NotFound as missing:
        raise InvalidInput(missing.message, field="customer_id") from None
