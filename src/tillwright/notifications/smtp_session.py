"""Hands one message to the relay, within time limits, and tells a final refusal from one worth trying again."""

import re
import smtplib
import socket
from contextlib import closing, suppress
from typing import Any

from tillwright.errors import Unavailable
from tillwright.notifications.deadline import Deadline
from tillwright.notifications.relay import Relay
from tillwright.notifications.tls import verifying_context
from tillwright.runtime.outbox.tasks import PermanentFailure

CONNECT_SECONDS = 15.0
# From the greeting to the recipient. Giving up here is safe, since the relay has no message yet.
ENVELOPE_SECONDS = 60.0
# Giving up here may send the message twice, so this is the whole wait of RFC 5321, section 4.5.3.2.6.
MESSAGE_SECONDS = 600.0
GOODBYE_SECONDS = 5.0

_SIGN_IN_NEEDED = 530
# Many relays judge the client and the sender only once they hear the recipient. These are their codes (RFC 3463).
_ABOUT_THE_SENDER = re.compile(rb"5\.(7\.\d+|1\.[78])\b")


class _Client(smtplib.SMTP):
    def __init__(self, relay: Relay, connection: socket.socket, deadline: Deadline) -> None:
        self._connection, self._deadline = connection, deadline
        super().__init__(relay.host, relay.port)

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        """The hook that `SMTP_SSL` uses too. The deadline must be running before the greeting is read."""
        return self._connection

    def data(self, msg: Any) -> tuple[int, bytes]:
        self._deadline.restart(MESSAGE_SECONDS)
        return super().data(msg)


def transmit(relay: Relay, sender: str, to: str, message: bytes, options: tuple[str, ...]) -> None:
    try:
        with (
            socket.create_connection((relay.host, relay.port), CONNECT_SECONDS) as connection,
            closing(Deadline(connection, ENVELOPE_SECONDS)) as deadline,
        ):
            try:
                _converse(relay, connection, deadline, (sender, [to], message, options))
            except OSError:
                if deadline.has_passed:
                    raise TimeoutError(f"it did not answer within {deadline.seconds:g} seconds.") from None
                raise
    except OSError as error:
        if _is_final(error):
            raise PermanentFailure(_explain(error)) from None
        raise Unavailable(_explain(error), code="mail_not_sent") from None


def _converse(
    relay: Relay, connection: socket.socket, deadline: Deadline, mail: tuple[str, list[str], bytes, tuple[str, ...]]
) -> None:
    if relay.implicit_tls:
        connection = verifying_context().wrap_socket(connection, server_hostname=relay.host)
    with connection, closing(_Client(relay, connection, deadline)) as smtp:
        if not (relay.implicit_tls or relay.is_loopback):
            smtp.starttls(context=verifying_context())
        if relay.user:
            smtp.login(relay.user, relay.password)
        smtp.sendmail(*mail)
        deadline.restart(GOODBYE_SECONDS)
        with suppress(OSError):  # it was accepted, so a failed goodbye must not send it again
            smtp.quit()


def _is_final(error: OSError) -> bool:
    """A refusal of this recipient or message. One of the shop itself ends when the operator mends its settings."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, words),) = error.recipients.values()
        return code // 100 == 5 and code != _SIGN_IN_NEEDED and not _ABOUT_THE_SENDER.match(words)
    if isinstance(error, smtplib.SMTPDataError):
        return error.smtp_code // 100 == 5 and error.smtp_code != _SIGN_IN_NEEDED
    return False


def _explain(error: OSError) -> str:
    """Without the server's own words, which usually repeat the recipient."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, words),) = error.recipients.values()
        if status := _ABOUT_THE_SENDER.match(words):
            return f"The mail server refused to relay for this sender ({code} {status[0].decode()})."
        return f"The mail server refused the recipient ({code})."
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return f"The mail server refused the user or password ({error.smtp_code})."
    if isinstance(error, smtplib.SMTPSenderRefused):
        return f"The mail server refused the sender ({error.smtp_code})."
    if isinstance(error, smtplib.SMTPDataError):
        return f"The mail server refused the message ({error.smtp_code})."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused the connection ({error.smtp_code})."
    return f"The mail server could not be used: {error}"
