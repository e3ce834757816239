"""Sessions and emailed links. A token is tied to the email it was issued for."""

from datetime import timedelta
from types import MappingProxyType
from typing import Literal

from sqlalchemy import ForeignKey, Table, Text, bindparam, select

from tillwright.customers.records import Customer, customers, from_row
from tillwright.runtime.credentials import hash_token, new_token
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata

Purpose = Literal["session", "verify", "reset"]
LIFETIMES = MappingProxyType({"session": timedelta(days=30), "verify": timedelta(days=7), "reset": timedelta(hours=1)})

customer_tokens = Table(
    "customer_tokens",
    metadata,
    column("hash", Key, primary_key=True),
    column("customer_id", Key, ForeignKey("customers.id", ondelete="CASCADE"), index=True),
    column("email", Key),
    column("purpose", Text),
    column("expires_at", Moment, index=True),
)
_t = customer_tokens.c
_HOLDER = (
    select(customers)
    .join(customer_tokens)
    .where(_t.hash == bindparam("hash"), _t.purpose == bindparam("purpose"), _t.expires_at > bindparam("now"))
    .where(_t.email == customers.c.email)
)
_REVOKE_ALL = customer_tokens.delete().where(_t.customer_id == bindparam("customer"))


def issue(tx: Tx, customer: Customer, purpose: Purpose) -> str:
    token = new_token("twc")
    expires_at = tx.now + LIFETIMES[purpose]
    tx.insert(
        customer_tokens,
        hash=hash_token(token),
        customer_id=customer.id,
        email=customer.email,
        purpose=purpose,
        expires_at=expires_at,
    )
    return token


def holder(tx: Tx, token: str, purpose: Purpose) -> Customer | None:
    row = tx.one(_HOLDER, hash=hash_token(token), purpose=purpose, now=tx.now)
    return from_row(row) if row else None


def revoke(tx: Tx, token: str) -> bool:
    return tx.delete(customer_tokens, hash_token(token))


def revoke_all(tx: Tx, customer_id: str) -> None:
    tx.run(_REVOKE_ALL, customer=customer_id)
