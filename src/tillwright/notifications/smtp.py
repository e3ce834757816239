"""Builds a MIME message and hands it to the relay."""

from collections.abc import Mapping
from datetime import datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage

from email_validator import EmailNotValidError, validate_email

from tillwright.notifications.letters import Content
from tillwright.notifications.relay import Relay
from tillwright.notifications.smtp_session import transmit
from tillwright.profile import Profile
from tillwright.runtime.outbox.tasks import PermanentFailure


def send(
    relay: Relay, shop: Profile, to: str, content: Content, *, key: str, at: datetime, headers: Mapping[str, str]
) -> None:
    """`key` makes the Message-ID, so that a repeat can be recognized. `headers` are ASCII with no line breaks."""
    sender, to = _on_the_wire(relay.sender), _on_the_wire(to)
    international = not (sender + to).isascii()
    # Refolding would turn a long link into encoded words, which mail programs do not follow.
    message = EmailMessage(policy.SMTP.clone(refold_source="none", utf8=international))
    message["From"] = Address(_one_line(relay.sender_name or shop.name), addr_spec=sender)
    message["Subject"] = _one_line(content.subject)
    message["Date"] = at
    exact = {"To": to, "Message-ID": f"<{key}@{sender.rpartition('@')[2]}>", "Auto-Submitted": "auto-generated"}
    if shop.email and (reply_to := _on_the_wire(shop.email)).isascii():
        exact["Reply-To"] = reply_to
    for name, value in {**exact, **headers}.items():
        message.set_raw(name, value)
    message.set_content(content.text, cte="quoted-printable")
    message.add_alternative(content.html, subtype="html", cte="quoted-printable")
    transmit(relay, sender, to, message.as_bytes(), ("SMTPUTF8",) if international else ())


def _on_the_wire(address: str) -> str:
    try:
        checked = validate_email(address, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        raise PermanentFailure("The recipient is not an email address.") from None
    return checked.ascii_email or checked.normalized


def _one_line(text: str) -> str:
    """The header parser decodes `=?...?=`, which could smuggle in a line break."""
    return " ".join(text.split()).replace("=?", "= ?")
