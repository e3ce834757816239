"""Marking accounts that were registered by someone who never proved the email."""

from alembic import op


def after() -> None:
    # A verified email that staff changed is unverified too, but its holder has been proved.
    op.execute(
        "UPDATE customers SET unproven = TRUE WHERE password_hash IS NOT NULL AND NOT email_verified"
        " AND EXISTS (SELECT 1 FROM events e WHERE subject = customers.id AND type = 'customer.verification_requested')"
        " AND NOT EXISTS (SELECT 1 FROM events e WHERE subject = customers.id AND type = 'customer.verified')"
    )
