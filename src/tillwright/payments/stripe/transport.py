"""Carries the SDK's requests over urllib3. Its own client, `requests`, costs about twice as much for each."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
import stripe
import urllib3
from requests.utils import get_auth_from_url, get_environ_proxies, select_proxy

from tillwright.payments.stripe import reading

_TIMEOUT = urllib3.Timeout(connect=5, read=25)


class Transport(stripe.HTTPClient):
    name = "urllib3"

    def __init__(self, *, is_local: bool) -> None:
        super().__init__()
        options: dict[str, Any] = {
            "maxsize": 256,
            "retries": False,
            "timeout": _TIMEOUT,
            "ca_certs": stripe.ca_bundle_path,
        }
        self._pool = urllib3.PoolManager(**options)
        if (
            proxy := None
            if is_local
            else select_proxy(stripe.DEFAULT_API_BASE, get_environ_proxies(stripe.DEFAULT_API_BASE))
        ):
            user, password = get_auth_from_url(proxy := proxy if "://" in proxy else f"http://{proxy}")
            signed = urllib3.make_headers(proxy_basic_auth=f"{user}:{password}") if user else None
            self._pool = urllib3.ProxyManager(proxy, proxy_headers=signed, **options)

    def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str] | None,
        post_data: Any = None,
        *,
        _usage: list[str] | None = None,
    ) -> tuple[str, int, Mapping[str, str]]:
        try:
            reply = self._pool.request(method.upper(), url, body=post_data, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise stripe.APIConnectionError(str(error), should_retry=True) from error  # type: ignore[no-untyped-call]
        body = reply.data
        if reply.status == 200:
            with suppress(msgspec.DecodeError):  # which the SDK reports
                body = msgspec.json.encode(reading.only_what_is_read(msgspec.json.decode(body)))
        return body.decode(errors="replace"), reply.status, reply.headers

    def close(self) -> None:
        self._pool.clear()
