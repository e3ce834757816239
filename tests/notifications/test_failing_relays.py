"""Mail servers that refuse, take their time, or never finish an answer."""

import socketserver
import threading
from contextlib import suppress
from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.support.servers import wait_until
from tillwright.notifications import smtp_session
from tillwright.runtime.outbox.tasks import tasks

USUAL = {"greeting": "220 Hello", "EHLO": "250-Hello\r\n250 AUTH PLAIN", "AUTH": "235 OK", "DATA": "354 Go on"}


class Conversation(socketserver.StreamRequestHandler):
    """The server's `replies` has, for a step, a reply or a function of this conversation that gives one."""

    def handle(self):
        self.server.connections += 1
        with suppress(OSError):
            self.reply("greeting")
            for line in self.rfile:
                verb = line[:4].decode().upper()
                if verb == "RCPT":
                    self.to = line.decode().partition("<")[2].partition(">")[0]
                if self.reply(verb).startswith("354") and b".\r\n" in self.rfile:
                    self.server.received.append(self.to)
                    self.reply("message")

    def reply(self, step):
        reply = (USUAL | self.server.replies).get(step, "250 OK")
        text = reply(self) if callable(reply) else reply
        self.wfile.write(f"{text}\r\n".encode())
        return text


def drip(conversation):
    while not conversation.server.go_on.wait(0.02):
        conversation.wfile.write(b"250-Wait\r\n")
    return "250 OK"


def stall_for_slow(conversation):
    if conversation.to.startswith("slow"):
        conversation.server.go_on.wait(60)
    return "250 OK"


@pytest.fixture
def relay(stack):
    server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Conversation))
    server.replies, server.received, server.connections, server.go_on = {}, [], 0, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    stack.callback(server.shutdown)
    stack.callback(server.go_on.set)
    return server


@pytest.fixture
def live(open_live, relay):
    return open_live(f"smtp://shop:secret@127.0.0.1:{relay.server_address[1]}")


def buy(market, email="shopper@example.com"):
    return market.buy({"MUG": 1}, payment_method="manual", email=email)


def later(market, **duration):
    market.clock.advance(**duration)
    market.shop.jobs.run_due()


def waiting(market):
    with market.shop.ctx.read() as tx:
        return tx.all(select(tasks))


@pytest.mark.parametrize(
    ("step", "reply", "shown"),
    [
        ("RCPT", "550 5.1.1 <shopper@example.com> is unknown", "The mail server refused the recipient (550)."),
        ("message", "554 5.7.1 This looks like spam", "The mail server refused the message (554)."),
    ],
)
def test_a_final_refusal_is_not_repeated_and_staff_see_its_order(live, relay, step, reply, shown):
    relay.replies[step] = reply
    order = buy(live)
    for _ in range(3):
        later(live, hours=7)
    (concern,) = live.shop.reports.attention().concerns
    assert (relay.connections, concern.order_id, concern.detail) == (1, order.id, shown)
    relay.replies.clear()
    live.shop.jobs.retry_task(concern.id)
    live.shop.jobs.run_due()
    assert (relay.connections, waiting(live)) == (2, [])


@pytest.mark.parametrize(
    ("step", "reply", "shown"),
    [
        ("greeting", "554 No service", "connection (554)"),
        ("AUTH", "535 5.7.8 Wrong password", "user or password (535)"),
        ("MAIL", "550 Unknown sender", "sender (550)"),
        ("RCPT", "554 5.7.1 Relay access denied", "relay for this sender (554 5.7.1)"),
        ("RCPT", "530 Sign in first", "(530)"),
        ("message", "451 Try later", "message (451)"),
    ],
)
def test_mail_waits_for_what_the_operator_can_mend(live, relay, step, reply, shown):
    relay.replies[step] = reply
    buy(live)
    live.shop.jobs.run_due()
    assert shown in waiting(live)[0].last_error
    relay.replies.clear()
    later(live, minutes=1)
    assert (relay.connections, waiting(live)) == (2, [])


@pytest.mark.parametrize(
    ("step", "limit"), [("greeting", "ENVELOPE_SECONDS"), ("RCPT", "ENVELOPE_SECONDS"), ("message", "MESSAGE_SECONDS")]
)
def test_a_reply_that_never_ends_is_cut_off(live, relay, monkeypatch, step, limit):
    monkeypatch.setattr(smtp_session, limit, 0.2)
    relay.replies[step] = drip
    buy(live)
    live.shop.jobs.run_due()
    (task,) = waiting(live)
    assert task.due_at and "did not answer within 0.2 seconds" in task.last_error


def test_a_goodbye_that_never_ends_does_not_send_it_again(live, relay, monkeypatch):
    monkeypatch.setattr(smtp_session, "GOODBYE_SECONDS", 0.1)
    relay.replies["QUIT"] = drip
    buy(live)
    live.shop.jobs.run_due()
    assert (relay.received, waiting(live)) == (["shopper@example.com"], [])


def test_accepting_a_message_may_take_longer_than_the_steps_before(live, relay, monkeypatch):
    monkeypatch.setattr(smtp_session, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(smtp_session, "ENVELOPE_SECONDS", 1)
    relay.replies["message"] = lambda _: relay.go_on.wait(1.3) or "250 OK"
    buy(live)
    live.shop.jobs.run_due()
    assert (relay.received, waiting(live)) == (["shopper@example.com"], [])


@pytest.mark.both_databases
@pytest.mark.parametrize("how", ["running", "run_due"])
def test_no_other_worker_repeats_a_message_that_is_still_being_accepted(live, relay, stack, how):
    relay.replies["message"] = stall_for_slow
    buy(live, "slow@example.com")
    if how == "running":
        stack.enter_context(live.shop.jobs.running())
    else:
        (worker := threading.Thread(target=live.shop.jobs.run_due)).start()
        stack.callback(worker.join)
    stack.callback(relay.go_on.set)
    wait_until(lambda: relay.received)
    for _ in range(2):
        live.clock.advance(minutes=4)
        wait_until(lambda: waiting(live)[0].due_at > live.clock() + timedelta(minutes=4), 20)
        live.shop.jobs.run_due()
    relay.go_on.set()
    wait_until(lambda: not waiting(live))
    assert relay.received == ["slow@example.com"]


def test_a_slow_message_holds_up_no_other(live, relay, stack):
    relay.replies["message"] = stall_for_slow
    buy(live, "slow@example.com")
    stack.enter_context(live.shop.jobs.running())
    stack.callback(relay.go_on.set)
    wait_until(lambda: relay.received)
    buy(live)
    wait_until(lambda: len(relay.received) == 2 and len(waiting(live)) == 1, 20)
    assert (relay.received, waiting(live)[0].last_error) == (["slow@example.com", "shopper@example.com"], None)


def test_a_worker_that_stops_finishes_what_it_began_and_gives_back_the_rest(live, relay):
    relay.replies["message"] = stall_for_slow
    buyers = [buy(live, f"slow{n}@example.com").email for n in range(6)]
    with live.shop.jobs.running():
        wait_until(lambda: len(relay.received) == 4)
        threading.Timer(1, relay.go_on.set).start()
    live.shop.jobs.run_due()
    assert (sorted(relay.received), waiting(live)) == (buyers, [])
