"""Webhooks, invoices and sandbox mail in the admin API, and unsubscribing in the store's."""

from urllib.parse import quote

from litestar import Response, get, post
from litestar.handlers import HTTPRouteHandler

from tillwright.facade.notifying import Invoices, Mail, Webhooks
from tillwright.notifications.letters import unsubscribe_page
from tillwright.notifications.mailing import ONE_CLICK_PATH
from tillwright.web.api.admin import ORDER, ROOT
from tillwright.web.api.endpoint import Endpoint
from tillwright.web.api.openapi import refusals
from tillwright.web.bearer import admin_shop
from tillwright.web.site import AnyRequest, Site

ENDPOINTS = (
    Endpoint("GET", f"{ROOT}/webhooks", Webhooks.list, needs="manage"),
    Endpoint("POST", f"{ROOT}/webhooks", Webhooks.create, creates=True, needs="manage"),
    Endpoint("GET", ROOT + "/webhooks/{endpoint_id}", Webhooks.get, needs="manage"),
    Endpoint("PATCH", ROOT + "/webhooks/{endpoint_id}", Webhooks.update, needs="manage"),
    Endpoint("DELETE", ROOT + "/webhooks/{endpoint_id}", Webhooks.delete, needs="manage"),
    Endpoint("GET", ROOT + "/webhooks/{endpoint_id}/deliveries", Webhooks.deliveries, needs="manage"),
    Endpoint("POST", ROOT + "/webhook-deliveries/{delivery_id}/replay", Webhooks.replay, creates=True, needs="manage"),
    Endpoint("GET", f"{ORDER}/documents", Invoices.for_order),
    Endpoint("GET", f"{ROOT}/mail", Mail.list_redacted),
    # A POST, so that a read-only key cannot take a password reset link.
    Endpoint("POST", ROOT + "/mail/{message_id}/open", Mail.get),
)


def _required(place: str, *names: str) -> list[object]:
    return [{"name": name, "in": place, "required": True, "schema": {"type": "string"}} for name in names]


# OpenAPI path items for the handlers below, which take or give something other than JSON.
PATHS: dict[str, object] = {
    ORDER + "/documents/{document_id}": {
        "get": {
            "operationId": "invoicesHtml",
            "tags": ["Invoices"],
            "summary": "An invoice or credit note as a whole HTML page.",
            "security": [{"apiKey": []}],
            "parameters": _required("path", "order_id", "document_id"),
            "responses": {"200": {"description": "OK", "content": {"text/html": {"schema": {"type": "string"}}}}}
            | refusals(401, 403, 404, 422, 503),
        }
    },
    ONE_CLICK_PATH: {
        "post": {
            "operationId": "mailUnsubscribe",
            "tags": ["Mail"],
            "summary": "Stops cart reminders to the address that the token was sent to. The body is ignored.",
            "security": [],
            "parameters": _required("query", "token"),
            "responses": {"204": {"description": "No Content"}} | refusals(422, 503),
        }
    },
}


def handlers(site: Site) -> list[HTTPRouteHandler]:
    shop = site.shop

    @get(ROOT + "/orders/{order_id:str}/documents/{document_id:str}")
    async def document(request: AnyRequest) -> Response[str]:
        page = await site.run(lambda: admin_shop(site, request, "view").invoices.html(**request.path_params))
        return Response(page, media_type="text/html", headers={"cache-control": "no-store"})

    @post(ONE_CLICK_PATH, status_code=204)
    async def unsubscribe(request: AnyRequest) -> None:
        await site.run(lambda: shop.mail.unsubscribe(request.query_params.get("token", "")))

    @get(ONE_CLICK_PATH)
    async def ask_first(request: AnyRequest) -> Response[bytes]:
        """Mail scanners follow links, so opening this one only leads to the page that asks."""
        token = quote(request.query_params.get("token", ""), safe="")
        page = await site.run(lambda: unsubscribe_page(shop.ctx, shop.profile.get(), token))
        return Response(b"", status_code=303, headers={"location": quote(page, safe=":/?=%[]")})

    return [document, unsubscribe, ask_first]
