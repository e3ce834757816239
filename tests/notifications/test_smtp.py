import re

import pytest
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select

from tests.support.market import ADDRESS
from tillwright import Settings, Shop
from tillwright.errors import SetupError
from tillwright.notifications.relay import Relay, configured
from tillwright.runtime.outbox.tasks import tasks


def buy(market, **details):
    order = market.buy({"MUG": 2}, payment_method="manual", **details)
    market.shop.jobs.run_due()
    return order


def later(market, **duration):
    market.clock.advance(**duration)
    market.shop.jobs.run_due()


def waiting(market):
    with market.shop.ctx.read() as tx:
        return tx.all(select(tasks))


def body(message, form="plain"):
    return message.get_body((form,)).get_content()


@pytest.mark.both_databases
def test_a_confirmation_arrives_as_text_and_html(live, inbox):
    changes = {"name": "Café, Ltd", "email": "help@example.com", "manual_payment_instructions": "Account <0000>"}
    live.shop.profile.update(changes | {"new_order_emails": False})
    order = buy(live)
    (message,) = inbox.messages
    assert (inbox.envelopes[0].mail_from, inbox.envelopes[0].rcpt_tos) == ("orders@example.com", [order.email])
    assert message["from"].addresses[0].display_name == "Café, Ltd"
    assert (message["subject"], message["reply-to"]) == ("Order #1001 confirmed", "help@example.com")
    for expected in ("2 x Product MUG: £20.00", "Account <0000>", f"https://shop.example.com/orders/{order.id}"):
        assert expected in body(message)
    assert "Account &lt;0000&gt;" in body(message, "html")
    assert (live.shop.mail.is_configured(), live.shop.mail.list().items, waiting(live)) == (True, [], [])


def test_a_failed_confirmation_is_retried_alone_and_the_order_stands(live, inbox, caplog):
    inbox.refused.add("busy@example.com")
    order = buy(live, email="busy@example.com")
    buy(live)
    (task,) = waiting(live)
    assert task.last_error == "The mail server refused the recipient (450)."
    assert "busy@" not in repr(task) + caplog.text
    assert (live.order(order).state, len(live.shop.invoices.for_order(order.id))) == ("pending_payment", 1)
    inbox.refused.clear()
    later(live, minutes=1)
    later(live, hours=1)
    assert [message["to"] for message in inbox.messages] == ["shopper@example.com", "busy@example.com"]


@pytest.mark.parametrize("text", ["A\u2028Bcc: x@example.com", "=?utf-8?q?A=0D=0ABcc:_x@example.com?=", 'A" <x@y.z>,'])
def test_no_text_can_add_a_header(open_live, inbox, tmp_path, text):
    (tmp_path / "notifications").mkdir()
    template = '{% set subject = order.contact.note ~ " " ~ shop.name %}Overridden'
    (tmp_path / "notifications/order_confirmation.jinja").write_text(template)
    live = open_live(f"smtp://127.0.0.1:{inbox.port}", templates=str(tmp_path))
    live.shop.profile.update({"name": text})
    buy(live, note="Hello\r\nBcc: x@example.com\r\n\r\nBody", shipping_address=ADDRESS | {"name": text})
    (message,) = inbox.messages
    expected = "From Subject Date To Message-ID Auto-Submitted MIME-Version Content-Type"
    assert sorted(message) == sorted(expected.split())
    assert [address.addr_spec for address in message["from"].addresses] == ["orders@example.com"]
    assert message["subject"].startswith("Hello Bcc: x@example.com Body")
    assert body(message).startswith("Overridden")


def test_international_addresses(live, inbox):
    buy(live, email="shopper@bücher.example.com")
    buy(live, email="käufer@example.com")
    assert [e.rcpt_tos for e in inbox.envelopes] == [["shopper@xn--bcher-kva.example.com"], ["käufer@example.com"]]


def test_a_reset_token_works_and_is_stored_nowhere(live, inbox, tmp_path):
    live.shop.customers.create({"email": "member@example.com"})
    live.shop.accounts.request_password_reset("member@example.com")
    live.shop.jobs.run_due()
    token = re.search(r"https://shop.example.com/account/reset\?token=(\w+)", body(inbox.messages[0]))[1]
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("shop.db*"))
    assert b"member@example.com" in stored
    assert token.encode() not in stored
    live.shop.accounts.reset_password(token, "a new password")
    assert live.shop.accounts.sign_in("member@example.com", "a new password").token


def test_a_cart_reminder_has_one_click_headers(live, inbox):
    live.shop.profile.update({"abandoned_cart_emails": True})
    live.cart({"MUG": 1})
    later(live, hours=5)
    link = rb"\r\nList-Unsubscribe: <https://shop.example.com/api/store/unsubscribe\?token=[\w.]+>\r\n"
    assert re.search(link, inbox.envelopes[0].content)
    assert inbox.messages[0]["list-unsubscribe-post"] == "List-Unsubscribe=One-Click"


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_tls_is_verified_before_the_password_is_sent(open_live, smtp_server, certificate, trust, monkeypatch, scheme):
    monkeypatch.setattr(Relay, "is_loopback", False)
    logins = []

    def authenticate(server, session, envelope, mechanism, given):
        logins.append(tuple(given))
        return AuthResult(success=True)

    secured = {"tls_context" if scheme == "smtp" else "ssl_context": certificate[1]}
    inbox = smtp_server(authenticator=authenticate, auth_require_tls=False, **secured)
    live = open_live(f"{scheme}://shop:p%40ss@127.0.0.1:{inbox.port}")
    buy(live)
    assert "certificate verify failed" in waiting(live)[0].last_error
    assert logins == []
    trust()
    later(live, minutes=1)
    assert (inbox.secure, logins) == ([True], [(b"shop", b"p@ss")])


def test_a_remote_server_without_starttls_gets_nothing(live, inbox, monkeypatch):
    monkeypatch.setattr(Relay, "is_loopback", False)
    buy(live)
    assert inbox.messages == []
    assert "STARTTLS" in waiting(live)[0].last_error


def test_only_loopback_is_spared_tls():
    def spared(host):
        return configured(Settings(smtp_url=f"smtp://{host}", mail_from="a@example.com")).is_loopback

    assert all(map(spared, ["localhost", "127.0.0.1", "[::1]"]))
    assert not any(map(spared, ["localhost.example.com", "192.0.2.1", "mail"]))


def test_a_live_shop_without_smtp_sells_and_queues_no_mail(open_live, caplog):
    live = open_live(None)
    buy(live)
    assert (live.shop.mail.is_configured(), live.shop.mail.list().items, waiting(live)) == (False, [], [])
    assert "mail.not_sent" in caplog.text


@pytest.mark.parametrize(
    ("url", "sender", "cause"),
    [
        ("mail.example.com", "a@example.com", "SMTP_URL"),
        ("smtp://user:hunter2/@mail.example.com", "a@example.com", "SMTP_URL"),
        ("smtp://user:hunter2é@mail.example.com", "a@example.com", "ASCII"),
        ("smtp://mail.example.com", None, "MAIL_FROM"),
    ],
)
def test_wrong_settings_are_refused_as_the_shop_opens(shop, database_url, url, sender, cause):
    with pytest.raises(SetupError, match=cause) as refusal:
        Shop.open(database_url, settings=Settings(smtp_url=url, mail_from=sender))
    assert "hunter2" not in str(refusal.value)


def test_a_sandbox_shop_never_sends(stack, database_url, inbox):
    settings = Settings(smtp_url=f"smtp://127.0.0.1:{inbox.port}", mail_from="orders@example.com")
    shop = stack.enter_context(Shop.create(database_url, currency="GBP", country="GB", sandbox=True, settings=settings))
    shop.accounts.register("member@example.com", "a long password")
    shop.jobs.run_due()
    assert (len(shop.mail.list().items), inbox.messages) == (1, [])
