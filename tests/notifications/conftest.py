"""A mail server and a webhook receiver on loopback, and a live shop to use them."""

import email
import email.policy
import shutil
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from benchmarks.ports import free_port
from tests.support.market import Market
from tests.support.servers import missing
from tillwright import Settings, Shop
from tillwright.notifications import tls


class Inbox:
    def __init__(self):
        self.envelopes, self.refused, self.secure = [], set(), []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return f"450 <{address}> is busy"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        self.secure.append(server.transport.get_extra_info("ssl_object") is not None)
        return "250 OK"

    @property
    def messages(self):
        return [email.message_from_bytes(e.content, policy=email.policy.default) for e in self.envelopes]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def smtp_server(stack):
    def start(**options):
        inbox = Inbox()
        inbox.port = free_port()
        controller = Controller(inbox, hostname="127.0.0.1", port=inbox.port, server_hostname="test", **options)
        controller.start()
        stack.callback(controller.stop)
        return inbox

    return start


@pytest.fixture
def inbox(smtp_server):
    return smtp_server()


@pytest.fixture
def open_live(stack, database_url, clock):
    """A live shop that sells MUG for manual payment."""

    def open_(smtp_url, **fields):
        usual = {"client_limits": "off", "public_url": "https://shop.example.com", "mail_from": "orders@example.com"}
        settings = Settings(smtp_url=smtp_url, **usual | fields)
        shop = Shop.create(database_url, currency="GBP", country="GB", settings=settings, clock=clock)
        market = Market(stack.enter_context(shop), None, clock).set_up()
        market.product("MUG", 1000)
        return market

    return open_


@pytest.fixture
def live(open_live, inbox):
    return open_live(f"smtp://127.0.0.1:{inbox.port}")


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed certificate for 127.0.0.1, and a server context that presents it."""
    file, key = (tmp_path_factory.mktemp("tls") / name for name in ("certificate.pem", "key.pem"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    program = shutil.which("openssl") or missing("OpenSSL")
    rest = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", file]
    subprocess.run([program, *request.split(), *rest], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, key)
    return file, context


@pytest.fixture
def trust(certificate, monkeypatch, stack):
    """Call it to make the test certificate a trusted one."""

    def start_trusting():
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
        tls.verifying_context.cache_clear()
        stack.callback(tls.verifying_context.cache_clear)

    return start_trusting


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        if callable(self.server.answer):
            with suppress(OSError):
                self.server.answer(self.wfile)
        else:
            self.send_response(self.server.answer)
            self.send_header("location", f"{self.server.url}/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def web_server(stack):
    """Its `answer` is a status, or a function that writes the reply."""

    def start(context=None):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Receiver))
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.received, server.answer = [], 200
        server.url = f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return server

    return start


@pytest.fixture
def receiver(web_server):
    return web_server()
