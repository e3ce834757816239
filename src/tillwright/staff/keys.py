"""Admin API keys."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Table, Text, select

from tillwright.errors import NotFound, NotSignedIn
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import hash_token, new_token
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.rules import cached_rules, edit_rules
from tillwright.runtime.db.schema import Key, Moment, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of_all
from tillwright.values.fields import Instant, Name
from tillwright.values.ids import new_id

Scope = Literal["admin", "read", "metrics", "storefront"]  # `permissions` says what each may do
PREFIX = "twk"

api_keys = Table(
    "api_keys",
    metadata,
    column("id", Key, primary_key=True),
    column("name", Text),
    column("scope", Text),
    column("ends_with", Text),
    column("created_at", Moment),
    column("hash", Key, unique=True),
)
_ALL = select(api_keys).order_by(api_keys.c.id)


class ApiKey(Struct, frozen=True):
    id: str
    name: str
    scope: Scope
    ends_with: str
    created_at: Instant


class NewApiKey(ApiKey, frozen=True):
    key: str  # shown only now


@cached_rules
def _by_hash(tx: Tx) -> dict[str, ApiKey]:
    rows: Sequence[Row] = tx.all(_ALL)
    return {row.hash: ApiKey(*row[:-1]) for row in rows}


def create(ctx: Context, name: Name, *, scope: Scope = "admin") -> NewApiKey:
    """Makes an API key. The key itself cannot be read again."""
    key = new_token(PREFIX)
    with ctx.write() as tx:
        edit_rules(tx)
        listed = ApiKey(new_id("key"), name, scope, key[-4:], tx.now)
        tx.insert(api_keys, **asdict(listed), hash=hash_token(key))
        events.record(tx, "key.created", listed.id, name=name, scope=scope)
    return NewApiKey(**asdict(listed), key=key)


def list_keys(ctx: Context, *, limit: Limit = 250, cursor: Cursor = None) -> Page[ApiKey]:
    """API keys, oldest first."""
    with ctx.read() as tx:
        return page_of_all({key.id: key for key in _by_hash(tx).values()}, limit, cursor)


def revoke(ctx: Context, key_id: str) -> None:
    """Stops a key working, at once and on every node."""
    with ctx.write() as tx:
        edit_rules(tx)
        if not tx.delete(api_keys, key_id):
            raise NotFound("There is no such key.")
        events.record(tx, "key.revoked", key_id)


def authenticate(ctx: Context, key: str) -> ApiKey:
    with ctx.read() as tx:
        found = _by_hash(tx).get(hash_token(key))
    if found is None:
        raise NotSignedIn("That API key is not valid.")
    return found
