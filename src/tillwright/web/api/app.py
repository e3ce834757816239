"""The API as a Litestar app, with the few routes that are not JSON in and out."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec
from litestar import Litestar, Response, get, post
from litestar.handlers import HTTPRouteHandler

from tillwright.catalog import media
from tillwright.web import problems
from tillwright.web.api import admin, notifying, openapi, store, transferring
from tillwright.web.api.endpoint import Endpoint
from tillwright.web.bearer import admin_shop
from tillwright.web.site import AnyRequest, Site

MAX_BODY_BYTES = 2 * 2**20
ENDPOINTS = (*store.ENDPOINTS, *admin.ENDPOINTS, *notifying.ENDPOINTS, *transferring.ENDPOINTS)
_JSON = "application/json"
_UPLOAD = msgspec.json.schema(media.Upload)["$defs"]["Upload"]
_IMAGES = {
    "post": {
        "operationId": "productsUploadImage",
        "tags": ["Products"],
        "summary": "Stores the JPEG, PNG, WebP or GIF in the body, and returns its `url`.",
        "security": [{"apiKey": []}],
        "requestBody": openapi.file_body(),
        "responses": {"201": {"description": "Created", "content": {_JSON: {"schema": _UPLOAD}}}}
        | openapi.refusals(401, 403, 413, 422, 503),
    }
}


def create(site: Site, more: Iterable[HTTPRouteHandler]) -> Litestar:
    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in ENDPOINTS:
        by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return Litestar(
        [
            *(_handler(site, path, methods) for path, methods in by_path.items()),
            *_plain_routes(site),
            *notifying.handlers(site),
            *transferring.handlers(site),
            *more,
        ],
        exception_handlers={Exception: problems.respond},
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=None,
        logging_config=None,  # its default would replace the host's
    )


def _handler(site: Site, path: str, by_method: dict[str, Endpoint]) -> HTTPRouteHandler:
    async def handle(request: AnyRequest) -> Response[bytes]:
        endpoint = by_method[request.method]
        body = await request.body() if endpoint.has_body else b""
        reply = await site.run(lambda: endpoint.answer(site, request, body), endpoint.pool)
        return Response(reply, status_code=endpoint.status, media_type=_JSON, headers={"cache-control": "no-store"})

    methods: Any = list(by_method)
    return HTTPRouteHandler(re.sub(r"\{(\w+)\}", r"{\1:str}", path), http_method=methods, status_code=200)(handle)


def _plain_routes(site: Site) -> list[HTTPRouteHandler]:
    shop = site.shop

    @cache
    def document() -> openapi.Json:
        other_paths = {f"{admin.ROOT}/images": _IMAGES, **notifying.PATHS, **transferring.PATHS}
        return openapi.document(ENDPOINTS, other_paths)

    @get("/openapi.json")
    async def describe(request: AnyRequest) -> Response[bytes]:
        servers = {"servers": [{"url": request.scope.get("root_path") or "/"}]}
        return Response(await site.run(lambda: msgspec.json.encode(document() | servers)), media_type=_JSON)

    @post("/webhooks/{provider:str}", status_code=200)
    async def provider_event(request: AnyRequest) -> dict[str, bool]:
        body, headers, name = await request.body(), dict(request.headers), request.path_params["provider"]
        await site.run(lambda: shop.checkout.handle_webhook(body, headers, name), "provider")
        return {"received": True}

    @post(f"{admin.ROOT}/images", request_max_body_size=media.MAX_BYTES)
    async def upload_image(request: AnyRequest) -> media.Upload:
        acting = await site.run(lambda: admin_shop(site, request, "change"))
        content = await request.body()
        return await site.run(lambda: acting.products.upload_image(content), "heavy")

    @get("/media/{name:str}")
    async def image(request: AnyRequest) -> Response[bytes]:
        content_type, content = await site.run(lambda: shop.products.read_image(request.path_params["name"]))
        # An upload is named by its content, so it never changes.
        return Response(content, media_type=content_type, headers={"cache-control": "max-age=31536000, immutable"})

    return [describe, provider_event, upload_image, image]
