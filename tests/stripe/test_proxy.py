import base64
import socketserver
import threading

import pytest

from tillwright.errors import ProviderUnavailable
from tillwright.payments.stripe.adapter import StripeProvider


def test_calls_go_through_the_proxy_that_the_environment_names(monkeypatch):
    heard = []

    class Refusing(socketserver.StreamRequestHandler):
        def handle(self):
            heard.append(b"".join(iter(self.rfile.readline, b"\r\n")))
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("https_proxy", f"http://shop:s%40fe@127.0.0.1:{proxy.server_address[1]}")
        with pytest.raises(ProviderUnavailable):
            StripeProvider("sk_test_1", "whsec_1", shop="shop").payment("pi_1")
        proxy.shutdown()
    assert heard[0].startswith(b"CONNECT api.stripe.com:443 ")
    assert base64.b64encode(b"shop:s@fe") in heard[0]
