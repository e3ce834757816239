"""A file waits here between its import's preview and its confirmation, which another node may serve.

It may hold gift card codes, so it is sealed with its id, of which only a hash is stored.
"""

from datetime import timedelta

from sqlalchemy import LargeBinary, Table, bindparam

from tillwright.errors import NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import hash_token, seal, unseal
from tillwright.runtime.db.schema import Key, Moment, column, metadata
from tillwright.values.ids import unguessable_id

KEPT = timedelta(hours=1)

previewed_files = Table(
    "previewed_files",
    metadata,
    column("id", Key, primary_key=True),
    column("expires_at", Moment, index=True),
    column("content", LargeBinary),
)
_EXPIRE = previewed_files.delete().where(previewed_files.c.expires_at < bindparam("now"))


def keep(ctx: Context, content: bytes) -> str:
    file_id = unguessable_id("file")
    sealed = seal(content, file_id.encode())
    with ctx.write() as tx:
        tx.run(_EXPIRE, now=tx.now)
        tx.insert(previewed_files, id=hash_token(file_id), expires_at=tx.now + KEPT, content=sealed)
    return file_id


def read(ctx: Context, file_id: str) -> bytes:
    with ctx.read() as tx:
        row = tx.get(previewed_files, hash_token(file_id))
        if row is None or row.expires_at < tx.now:
            raise NotFound("This preview has expired or was already imported. Choose the file again.")
    return unseal(bytes(row.content), file_id.encode())


def drop(ctx: Context, file_id: str) -> None:
    with ctx.write() as tx:
        tx.delete(previewed_files, hash_token(file_id))
