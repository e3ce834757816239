"""What the storefront and the back office share: plain functions as pages, with CSRF checks and safe headers."""

import hmac
import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar
from urllib.parse import quote, urlencode

import msgspec
from jinja2 import Environment
from litestar import Litestar, Request, Response
from litestar.config.csrf import CSRFConfig
from litestar.datastructures import Cookie, FormMultiDict
from litestar.exceptions import HTTPException, PermissionDeniedException
from litestar.handlers import HTTPRouteHandler
from litestar.utils.scope.state import ScopeState
from markupsafe import Markup

from tillwright import profile
from tillwright.errors import Refusal
from tillwright.runtime.logs import log
from tillwright.web import problems
from tillwright.web.asgi import ASGI, SLASH
from tillwright.web.site import AnyRequest, Pool, Site

T = TypeVar("T")
Tone = Literal["good", "caution", "bad"]
_NOTICE = "tillwright_notice"
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' https: http: data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # an order's address is its key
    "cache-control": "no-store",
}
_FAILURES = {
    403: "This form has expired. Go back, reload the page and try again.",
    404: "There is no such page.",
    405: "This address cannot be opened that way. Go back and use the page's own button.",
    413: "That is too large to upload.",
    500: "Something went wrong on our side.",
}


@dataclass
class Visit:
    """One request for a page. Its methods may block, since pages run on a thread."""

    site: Site
    request: AnyRequest
    jinja: Environment
    secret: str
    form: FormMultiDict = field(default_factory=FormMultiDict)
    cookies: list[Cookie] = field(default_factory=list)

    def path(self, name: str) -> str:
        return str(self.request.path_params[name]).replace(SLASH, "/")

    def query(self, name: str) -> str:
        return str(self.request.query_params.get(name, "")).strip()

    def text(self, name: str) -> str:
        value = self.form.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    @property
    def once(self) -> str:
        """The submitted form's idempotency key, which is what makes a double click harmless."""
        return self.text("_once") or secrets.token_hex(16)

    def url(self, path: str, **query: object) -> str:
        """A link that works wherever the app is mounted."""
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        root = self._root if path.startswith("/") and not path.startswith("//") else ""
        return f"{root}{path}{'?' if given else ''}{given}"

    def guard(self) -> Markup:
        """The hidden fields that every POST form needs."""
        token = ScopeState.from_scope(self.request.scope).csrf_token
        fields = '<input type="hidden" name="_csrf_token" value="{}"><input type="hidden" name="_once" value="{}">'
        return Markup(fields).format(token if isinstance(token, str) else "", secrets.token_hex(16))

    def set_cookie(self, name: str, value: str | None, max_age: int | None = None) -> None:
        """None deletes it."""
        secure, age = _is_https(self.site) or self.request.url.scheme == "https", max_age if value else 0
        self.cookies[:] = [cookie for cookie in self.cookies if cookie.key != name]
        self.cookies.append(Cookie(name, self._root or "/", value or "", max_age=age, httponly=True, secure=secure))

    def pack(self, value: object) -> str:
        """A value as signed text for a cookie."""
        text = urlsafe_b64encode(zlib.compress(msgspec.json.encode(value))).decode().rstrip("=")
        return f"{self._sign(text)}.{text}"

    def unpack(self, cookie: str, kind: type[T]) -> T | None:
        signature, _, text = self.request.cookies.get(cookie, "").partition(".")
        if not (text and hmac.compare_digest(signature.encode(), self._sign(text).encode())):
            return None
        with suppress(msgspec.DecodeError, zlib.error):  # ours, but for another cookie or from another version
            return msgspec.json.decode(zlib.decompress(urlsafe_b64decode(f"{text}==")), type=kind)
        return None

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response[Any]:
        """Templates also get `url`, `guard`, and the `notice` of the last redirect with its `tone`."""
        notice, tone = self.unpack(_NOTICE, tuple[str, str]) or (None, None)
        if _NOTICE in self.request.cookies:
            self.set_cookie(_NOTICE, None)
        given = {"url": self.url, "guard": self.guard, "notice": notice, "tone": tone}
        return self.html(self.jinja.get_template(template).render(given | context), status)

    def html(self, page: str, status: int = 200) -> Response[Any]:
        return Response(page, status_code=status, media_type="text/html", headers=_HEADERS, cookies=self.cookies)

    def redirect(self, path: str, notice: str | None = None, tone: Tone = "good") -> Response[Any]:
        """Goes wherever it is told, so never pass it an address that a visitor supplied unchecked."""
        if notice:
            self.set_cookie(_NOTICE, self.pack((notice[:600], tone)), 60)
        headers = _HEADERS | {"location": quote(self.url(path), safe="%/:?#[]@!$&'()*+,;=")}
        return Response(b"", status_code=303, media_type="text/plain", headers=headers, cookies=self.cookies)

    @property
    def _root(self) -> str:
        return self.request.scope.get("root_path", "")

    def _sign(self, text: str) -> str:
        return hmac.new(self.secret.encode(), text.encode(), "sha256").hexdigest()[:24]


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST"]
    path: str  # in Litestar's spelling: `/products/{slug:str}`
    page: Callable[[Visit], Response[Any]]
    pool: Pool = "quick"
    max_body: int = 2**20
    csrf: bool = True  # off only where cookies play no part
    turn_away: Callable[[Visit], Response[Any] | None] | None = None  # may answer before the body is read


ErrorPage = Callable[[Visit, int, str], Response[Any]]  # given the status and what to tell the visitor


class _Later(Response[Any]):
    """Litestar calls exception handlers on the event loop. This lets an error page be made on a thread."""

    def __init__(self, make: Callable[[], Awaitable[Response[Any]]]) -> None:
        super().__init__(b"")
        self._make = make

    def to_asgi_response(self, *args: Any, **kwargs: Any) -> ASGI:
        async def respond(scope: Any, receive: ASGI, send: ASGI) -> None:
            await (await self._make()).to_asgi_response(*args, **kwargs)(scope, receive, send)

        return respond


def pages_app(
    site: Site, jinja: Environment, routes: Iterable[Route], error_page: ErrorPage, static: Iterable[Any] = ()
) -> Litestar:
    with site.shop.ctx.read() as tx:
        secret = profile.key_for(tx, "pages")
        # Litestar never replaces a cookie it cannot verify, so one left by another shop on this host must not match.
        csrf_cookie = f"tillwright_csrf_{profile.key_for(tx, 'cookie name')[:8]}"

    def visit_for(request: AnyRequest) -> Visit:
        return Visit(site, request, jinja, secret)

    def handler(route: Route) -> HTTPRouteHandler:
        async def handle(request: AnyRequest) -> Response[Any]:
            visit = visit_for(request)
            if route.method == "POST":
                visit.form = await request.form()
            return await site.run(lambda: route.page(visit), route.pool)

        return HTTPRouteHandler(
            route.path,
            http_method=["GET", "HEAD"] if route.method == "GET" else "POST",
            status_code=200,
            request_max_body_size=route.max_body,
            opt={"exclude_from_csrf": not route.csrf},
            middleware=[partial(_gate, route, visit_for, csrf_cookie)] if route.method == "POST" else [],
        )(handle)

    def failed(request: AnyRequest, error: Exception) -> Response[Any]:
        if isinstance(error, Refusal):
            status, message = problems.status_of(error), error.message
        else:
            status = error.status_code if isinstance(error, HTTPException) else 500
            message = _FAILURES.get(status, "That did not work.")
        if status == 500:
            log.error("page.failed", exc_info=error)
        visit = visit_for(request)

        def page() -> Response[Any]:
            try:
                return error_page(visit, status, message)
            except Exception as second:  # what broke the page, such as the database, may break this one too
                log.error("page.failed", exc_info=not isinstance(second, Refusal) and second)
                return Response(message, status_code=status, media_type="text/plain", headers=_HEADERS)

        return _Later(lambda: site.run(page))

    return Litestar(
        [*map(handler, routes), *static],
        csrf_config=CSRFConfig(secret, csrf_cookie, cookie_httponly=True, cookie_secure=_is_https(site)),
        exception_handlers={Exception: failed},
        multipart_form_part_limit=10_000,
        openapi_config=None,
        logging_config=None,
    )


def _gate(route: Route, visit_for: Callable[[AnyRequest], Visit], csrf_cookie: str, app: ASGI) -> ASGI:
    """Runs ahead of Litestar's CSRF check, which parses the whole body and crashes on a token that is not ASCII."""

    async def gated(scope: Any, receive: ASGI, send: ASGI) -> None:
        request: AnyRequest = Request(scope, receive)
        visit, cookie = visit_for(request), request.cookies.get(csrf_cookie, "")
        ScopeState.from_scope(scope).csrf_token = cookie  # for the forms on a page that turns them away
        if route.turn_away and (reply := await visit.site.run(partial(route.turn_away, visit))):
            await reply.to_asgi_response(None, request)(scope, receive, send)
            return
        if route.csrf:
            sent = request.headers.get("x-csrftoken") or (await request.form()).get("_csrf_token", "")
            if not (isinstance(sent, str) and sent.isascii() and cookie.isascii()):
                raise PermissionDeniedException
        await app(scope, receive, send)

    return gated


def _is_https(site: Site) -> bool:
    return (site.shop.ctx.settings.public_url or "").startswith("https:")
