"""The email that a sandbox shop would have sent."""

from tillwright.notifications.mailbox import Message
from tillwright.web.admin.blocks import Card, Go, Link, Table, at
from tillwright.web.admin.office import Office, Reply, foreign_page, view


def mailbox(office: Office) -> Reply:
    found = office.shop.mail.list(cursor=office.cursor, limit=20, reveal_tokens=False)
    rows = [(Link(m.subject, at("/admin/mail/message", id=m.id)), m.to, office.when(m.sent_at)) for m in found.items]
    lead = (
        "A sandbox shop's email appears here." if office.profile.sandbox else "A live shop keeps no copy of its email."
    )
    table = Table(["Subject", "To", "Sent"], rows, "No email yet.", cursor=found.next_cursor)
    return office.page("Mail", table, lead=lead)


def message(office: Office) -> Reply:
    mail = _read(office)
    return office.page(
        mail.subject,
        Card("", verbatim=mail.text),
        lead=f"To {mail.to}, {office.when(mail.sent_at)}",
        back=Link("Mail", "/admin/mail"),
        actions=[Go("View as HTML", at("/admin/mail/html", id=mail.id), reads=True)],
    )


def _read(office: Office) -> Message:
    """A link that resets a shopper's password is a way to change things."""
    return office.shop.mail.get(office.key, reveal_tokens=office.may(office.route, change=True))


ROUTES = (
    *view("/admin/mail", mailbox),
    *view("/admin/mail/message", message),
    *view("/admin/mail/html", lambda office: foreign_page(_read(office).html)),
)
