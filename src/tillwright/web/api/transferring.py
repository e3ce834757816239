"""Imports take a file as the request's body, and exports stream theirs."""

from typing import Any, get_args

import msgspec
from litestar import get, post
from litestar.handlers import HTTPRouteHandler
from litestar.response import Stream

from tillwright.errors import InvalidInput, NotFound
from tillwright.facade.transferring import Privacy
from tillwright.transfer.imports.files import MAX_BYTES
from tillwright.transfer.imports.report import ImportSummary
from tillwright.transfer.kinds import ExportKind, ImportKind, Period
from tillwright.web.api import openapi
from tillwright.web.api.admin import ROOT
from tillwright.web.api.endpoint import Endpoint
from tillwright.web.bearer import admin_shop
from tillwright.web.site import AnyRequest, Site

# By POST, to keep the email address out of URLs and so out of logs.
ENDPOINTS = (
    Endpoint("POST", f"{ROOT}/privacy/export", Privacy.export, needs="download"),
    Endpoint("POST", f"{ROOT}/privacy/erase", Privacy.erase, needs="manage"),
)


def _kind(kinds: Any) -> openapi.Json:
    return {"name": "kind", "in": "path", "required": True, "schema": {"type": "string", "enum": get_args(kinds)}}


def _query(name: str, **schema: Any) -> openapi.Json:
    return {"name": name, "in": "query", "required": False, "schema": schema}


def _summary_schema() -> openapi.Json:
    parts = msgspec.json.schema_components([ImportSummary])[1]
    parts["ImportSummary"]["properties"]["findings"]["items"] = parts["Finding"]
    return dict(parts["ImportSummary"])


PATHS: dict[str, object] = {
    f"{ROOT}/imports/{{kind}}": {
        "post": {
            "operationId": "importsRun",
            "tags": ["Imports"],
            "summary": "Imports the CSV or xlsx file in the body. A refusal lists its errors in `findings`.",
            "security": [{"apiKey": []}],
            "parameters": [_kind(ImportKind), _query("dry_run", type="boolean")],
            "requestBody": openapi.file_body(),
            "responses": {"200": {"description": "OK", "content": {"application/json": {"schema": _summary_schema()}}}}
            | openapi.refusals(401, 403, 404, 409, 413, 422, 503),
        }
    },
    f"{ROOT}/exports/{{kind}}": {
        "get": {
            "operationId": "exportsCsv",
            "tags": ["Exports"],
            "summary": "Streams a CSV file. `since` and `until` are days in the shop's time zone, both included.",
            "security": [{"apiKey": []}],
            "parameters": [
                _kind(ExportKind),
                _query("since", type="string", format="date"),
                _query("until", type="string", format="date"),
                _query("period", type="string", enum=get_args(Period)),
            ],
            "responses": {"200": {"description": "OK", "content": {"text/csv": {"schema": {"type": "string"}}}}}
            | openapi.refusals(401, 403, 404, 422, 503),
        }
    },
}


def _asked(request: AnyRequest, kinds: Any, *known: str) -> tuple[Any, dict[str, Any]]:
    """The kind in the path, and the query. A misspelled `dry_run` must not become a real import."""
    kind, query = request.path_params["kind"], dict(request.query_params)
    if kind not in get_args(kinds):
        raise NotFound(f"The kinds are: {', '.join(get_args(kinds))}.")
    for name in query.keys() - set(known):
        raise InvalidInput(f"The parameter {name!r} is not one of: {', '.join(known)}.", field=name)
    return kind, query


def handlers(site: Site) -> list[HTTPRouteHandler]:
    @post(f"{ROOT}/imports/{{kind:str}}", status_code=200, request_max_body_size=MAX_BYTES)
    async def run_import(request: AnyRequest) -> ImportSummary:
        acting = await site.run(lambda: admin_shop(site, request, "change"))
        kind, query = _asked(request, ImportKind, "dry_run")
        if (dry_run := query.get("dry_run", "false").lower()) not in ("true", "false"):
            raise InvalidInput("`dry_run` is true or false.", field="dry_run")
        content, importer = await request.body(), getattr(acting.imports, kind.replace("-", "_"))
        summary: ImportSummary = await site.run(lambda: importer(content, dry_run == "true"), "heavy")
        return summary

    @get(f"{ROOT}/exports/{{kind:str}}")
    async def run_export(request: AnyRequest) -> Stream:
        acting = await site.run(lambda: admin_shop(site, request, "download"))
        kind, query = _asked(request, ExportKind, "since", "until", "period")
        headers = {"content-disposition": f'attachment; filename="{kind}.csv"', "cache-control": "no-store"}
        return Stream(site.stream(acting.exports.csv(kind, **query)), media_type="text/csv", headers=headers)

    return [run_import, run_export]
