"""People who sign in to the back office."""

from datetime import timedelta
from typing import Literal

from msgspec import Struct
from sqlalchemy import ForeignKey, Table, Text, bindparam, select

from tillwright.errors import Conflict, NotFound, NotSignedIn
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import hash_password, hash_token, new_token, password_matches
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata
from tillwright.runtime.outbox import events
from tillwright.values.addresses import check_email
from tillwright.values.fields import Instant, Label, Note, Password
from tillwright.values.ids import new_id

Role = Literal["owner", "staff", "read_only"]
SESSION_LIFETIME = timedelta(hours=12)

staff = Table(
    "staff",
    metadata,
    column("id", Key, primary_key=True),
    column("email", Key, unique=True),
    column("role", Text),
    column("created_at", Moment),
    column("password_hash", Text),
)
staff_sessions = Table(
    "staff_sessions",
    metadata,
    column("hash", Key, primary_key=True),
    column("staff_id", Key, ForeignKey("staff.id", ondelete="CASCADE"), index=True),
    column("expires_at", Moment),
)
_s = staff_sessions.c
_ALL = select(staff).order_by(staff.c.id)
_BY_EMAIL = select(staff).where(staff.c.email == bindparam("email"))
_SIGNED_IN = select(staff).join(staff_sessions).where(_s.hash == bindparam("hash"), _s.expires_at > bindparam("now"))
_SIGN_OUT_EVERYWHERE = staff_sessions.delete().where(_s.staff_id == bindparam("member"))


class Member(Struct, frozen=True):
    id: str
    email: str
    role: Role
    created_at: Instant


def _member(row: Row) -> Member:
    return Member(*row[:-1])


def add(ctx: Context, email: Label, password: Password, *, role: Role = "staff") -> Member:
    """Adds a member of staff."""
    email, hashed = check_email(email).lower(), hash_password(password)
    with ctx.write() as tx:
        tx.lock("staff")
        if tx.one(_BY_EMAIL, email=email):
            raise Conflict(f"{email} is already on the staff.", code="already_exists")
        member = Member(new_id("staff"), email, role, tx.now)
        tx.insert(staff, id=member.id, email=email, role=role, created_at=tx.now, password_hash=hashed)
        events.record(tx, "staff.added", member.id, email=email, role=role)
    return member


def list_members(ctx: Context) -> list[Member]:
    """All staff, oldest first."""
    with ctx.read() as tx:
        return [_member(row) for row in tx.all(_ALL)]


def set_role(ctx: Context, member_id: str, role: Role) -> None:
    with ctx.write() as tx:
        member = _require(tx, member_id, losing_ownership=role != "owner")
        tx.update(staff, member_id, role=role)
        events.record(tx, "staff.role_changed", member_id, email=member.email, role=role)


def set_password(ctx: Context, member_id: str, password: Password) -> None:
    """Also ends the member's sessions."""
    hashed = hash_password(password)
    with ctx.write() as tx:
        member = _require(tx, member_id, losing_ownership=False)
        tx.update(staff, member_id, password_hash=hashed)
        tx.run(_SIGN_OUT_EVERYWHERE, member=member_id)
        events.record(tx, "staff.password_changed", member_id, email=member.email)


def remove(ctx: Context, member_id: str) -> None:
    with ctx.write() as tx:
        member = _require(tx, member_id, losing_ownership=True)
        tx.delete(staff, member_id)
        events.record(tx, "staff.removed", member_id, email=member.email)


def sign_in(ctx: Context, email: Label, password: Note, *, client: str | None = None) -> str:
    """Returns a session token."""
    email = email.strip().lower()
    with ctx.read() as tx:
        row = tx.one(_BY_EMAIL, email=email)
    ctx.throttle.count("sign_in", client)
    if not password_matches(row.password_hash if row else None, password) or row is None:
        raise NotSignedIn("The email or password is wrong.", code="invalid_credentials")
    token = new_token("tws")
    with ctx.write() as tx:
        tx.insert(staff_sessions, hash=hash_token(token), staff_id=row.id, expires_at=tx.now + SESSION_LIFETIME)
    return token


def authenticate(ctx: Context, token: str) -> Member:
    with ctx.read() as tx:
        row = tx.one(_SIGNED_IN, hash=hash_token(token), now=tx.now)
    if row is None:
        raise NotSignedIn("Sign in to continue.")
    return _member(row)


def sign_out(ctx: Context, token: str) -> None:
    with ctx.write() as tx:
        tx.delete(staff_sessions, hash_token(token))


def _require(tx: Tx, member_id: str, *, losing_ownership: bool) -> Member:
    tx.lock("staff")
    everyone = {row.id: _member(row) for row in tx.all(_ALL)}
    if member_id not in everyone:
        raise NotFound("There is no such member of staff.")
    if losing_ownership and [m.id for m in everyone.values() if m.role == "owner"] == [member_id]:
        raise Conflict("The shop needs at least one owner.", code="last_owner")
    return everyone[member_id]
