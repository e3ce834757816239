"""Where a sandbox shop's email goes instead of out."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from msgspec import Struct, json
from msgspec.structs import astuple
from sqlalchemy import LargeBinary, Table, bindparam, select

from tillwright import profile
from tillwright.errors import NotFound
from tillwright.notifications import event_mail, letters
from tillwright.notifications.letters import Content, Letter
from tillwright.orders import loading
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import seal, unseal
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, Key, Moment, among, column, metadata, present
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.values.fields import Instant
from tillwright.values.ids import new_id

KEPT = timedelta(days=7)
_TOKEN = re.compile(r"(\?(?:token|cart|key)=|/drafts/)[\w.-]+")

sandbox_mail = Table(
    "sandbox_mail",
    metadata,
    column("id", Key, primary_key=True),
    column("recipient", Key, index=True),  # in lower case
    column("content", Json(Content), nullable=True),
    column("confirms", Key, nullable=True),  # in place of content: an order, which never changes
    column("sent_at", Moment, index=True),
    column("card_id", Key, nullable=True),
    column("sealed", LargeBinary, nullable=True),  # the content with that gift card's code, which `content` hides
    present("sandbox_mail", "card_id"),
)
_m = sandbox_mail.c
_PAGE = select(sandbox_mail).where(_m.id < bindparam("before")).order_by(_m.id.desc()).limit(bindparam("size"))
_ERASE = sandbox_mail.delete().where(_m.recipient == bindparam("email"))
_ERASE_ABOUT_CARDS = sandbox_mail.delete().where(among(_m.card_id, "ids"))
_BUYERS = (
    select(orders.c.id, order_status.c.email)
    .join_from(orders, order_status)
    .where(among(orders.c.id, "ids"))
    .order_by(orders.c.number)
)


class Message(Struct, frozen=True):
    id: str
    to: str
    subject: str
    text: str
    html: str
    sent_at: Instant


def keep(tx: Tx, letter: Letter, content: Content) -> None:
    row: dict[str, object] = {"recipient": letter.to.lower(), "content": content, "card_id": letter.card_id}
    if letter.card_id:
        row["sealed"] = seal(json.encode(content), _secret(tx))
        row["content"] = Content(*(part.replace(letter.values["code"], "hidden") for part in astuple(content)))
    tx.insert(sandbox_mail, id=new_id("mail"), confirms=None, sent_at=tx.now, **row)


def _secret(tx: Tx) -> bytes:
    return profile.key_for(tx, "sandbox mail").encode()


def keep_confirmations(tx: Tx, order_ids: Sequence[str]) -> None:
    """There is one for every purchase and few are read, so they are rendered only when they are."""
    batch = new_id("mail")
    rows = [
        {"id": f"{batch}{n:04x}", "recipient": email, "content": None, "confirms": order_id, "sent_at": tx.now}
        for n, (order_id, email) in enumerate(tx.all(_BUYERS, ids=order_ids))
        if letters.is_reachable(email)
    ]
    tx.insert_many(sandbox_mail, rows)


def list_messages(
    ctx: Context, *, limit: Limit = 50, cursor: Cursor = None, reveal_tokens: bool = True
) -> Page[Message]:
    """A sandbox shop's email, newest first. Turn `reveal_tokens` off for a reader who may not act as a shopper."""
    with ctx.read() as tx:
        rows = tx.all(_PAGE, before=cursor or "~", size=limit + 1)
        return page_of(rows, limit, "id", partial(_messages, ctx, tx, reveal_tokens))


def list_redacted(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Message]:
    """A sandbox shop's email, newest first, with the tokens in its links hidden."""
    return list_messages(ctx, limit=limit, cursor=cursor, reveal_tokens=False)


def get(ctx: Context, message_id: str, *, reveal_tokens: bool = True) -> Message:
    """One email of a sandbox shop, by default with working links."""
    with ctx.read() as tx:
        if (row := tx.get(sandbox_mail, message_id)) is None:
            raise NotFound("There is no such email.")
        return _messages(ctx, tx, reveal_tokens, [row])[0]


def _messages(ctx: Context, tx: Tx, reveal_tokens: bool, rows: Sequence[Row]) -> list[Message]:
    histories = {
        history.id: history for history in loading.load_many(tx, [row.confirms for row in rows if row.confirms])
    }
    shop, messages = profile.current(tx), []
    for row in rows:
        content = row.content or letters.render(ctx, shop, event_mail.confirmation(ctx, tx, histories[row.confirms]))
        if row.sealed and reveal_tokens:
            content = json.decode(unseal(bytes(row.sealed), _secret(tx)), type=Content)
        subject, text, html = (part if reveal_tokens else _TOKEN.sub(r"\1hidden", part) for part in astuple(content))
        messages.append(Message(row.id, row.recipient, subject, text, html, row.sent_at))
    return messages


def erase(tx: Tx, email: str) -> None:
    """Deletes the mail kept for an address. Its opt-out stays: that holds no address, and must still be honored."""
    tx.run(_ERASE, email=email.strip().lower())


def erase_about_cards(tx: Tx, card_ids: Sequence[str]) -> None:
    tx.run(_ERASE_ABOUT_CARDS, ids=card_ids)
