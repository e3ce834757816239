"""Who wants no cart reminders. An address is known only by a keyed hash, here and in links."""

import hmac

from sqlalchemy import Table

from tillwright import profile
from tillwright.errors import InvalidInput
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata, upsert
from tillwright.values.fields import Label

opt_outs = Table("mail_opt_outs", metadata, column("recipient", Key, primary_key=True), column("at", Moment))
_ADD = upsert(opt_outs).on_conflict_do_nothing()


def fingerprint(tx: Tx, email: str) -> str:
    return profile.key_for(tx, f"recipient:{email.lower()}")


def token_for(tx: Tx, recipient: str) -> str:
    return f"{recipient}.{profile.key_for(tx, f'unsubscribe:{recipient}')}"


def has_opted_out(tx: Tx, recipient: str) -> bool:
    return tx.get(opt_outs, recipient) is not None


def unsubscribe(ctx: Context, token: Label) -> None:
    """Stops cart reminders to the address that the token was sent to. Email about orders goes on."""
    recipient = token.partition(".")[0]
    with ctx.read() as tx:
        if not hmac.compare_digest(token.encode(), token_for(tx, recipient).encode()):
            raise InvalidInput("This unsubscribe link is not valid.", code="invalid_token", field="token")
    with ctx.write() as tx:
        tx.run(_ADD, recipient=recipient, at=tx.now)
