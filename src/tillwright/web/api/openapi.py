"""The OpenAPI document, made from the same types that decode requests and encode replies."""

import re
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any, get_args, get_origin

import msgspec

from tillwright import __version__
from tillwright.carts.offers import OfferedQuote
from tillwright.inventory.placement import Shortage
from tillwright.runtime.paging import Page
from tillwright.runtime.validation import input_type
from tillwright.values.fields import IdempotencyKey
from tillwright.web import problems
from tillwright.web.api.endpoint import Endpoint

Json = dict[str, Any]


class Problem(msgspec.Struct):
    """RFC 9457 problem details. `code` is stable; which other fields appear depends on it."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    field: str | None = None
    retry_after: int | None = None
    shortages: list[Shortage] | None = None
    quote: OfferedQuote | None = None
    changed: list[str] | None = None
    max_per_order: int | None = None
    refundable: int | None = None
    order_id: str | None = None
    sku: str | None = None
    coupon: str | None = None
    reason: str | None = None


def refusals(*statuses: int) -> Json:
    content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {str(status): {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


def file_body() -> Json:
    return {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }


def document(endpoints: Sequence[Endpoint], other_paths: Mapping[str, object]) -> Json:
    wanted: list[Any] = [input_type(Problem)]
    slots: list[Json] = [{}]

    def schema(annotation: Any) -> Json:
        """An empty schema, filled in once all types are known so that they share their components."""
        wanted.append(input_type(annotation))
        slots.append({})
        return slots[-1]

    paths: dict[str, Json] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, schema)
    filled, components = msgspec.json.schema_components(wanted, ref_template="#/components/schemas/{name}")
    for slot, value in zip(slots, filled, strict=True):
        slot.update(value)
    for name, component in components.items():
        # Generators name classes by the title, and generic pages would all share one.
        component["title"] = re.sub(r"typing\.Literal|[\W_]+", " ", name).strip()
    bearer = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tillwright", "version": __version__},
        "paths": {**paths, **other_paths},
        "components": {"schemas": components, "securitySchemes": {"apiKey": bearer, "customer": bearer}},
    }


def _operation(endpoint: Endpoint, schema: Any) -> Json:
    case = endpoint.use_case
    parameters = [
        {"name": n, "in": "path", "required": True, "schema": {"type": "string"}} for n in endpoint.path_names
    ]
    for field in () if endpoint.has_body else msgspec.structs.fields(endpoint.checker.type):
        parameters.append({"name": field.name, "in": "query", "required": field.required, "schema": schema(field.type)})
    if "idempotency_key" in case.parameters:
        required = endpoint.requires("idempotency_key")
        parameters.append(
            {
                "name": "Idempotency-Key",
                "in": "header",
                "required": required,
                "schema": schema(IdempotencyKey),
            }
        )

    result, success = case.hints["return"], dict[str, Any](description=HTTPStatus(endpoint.status).phrase)
    if get_origin(result) is list:
        result = Page[get_args(result)[0]]  # type: ignore[misc]
    if endpoint.status != 204:
        success["content"] = {"application/json": {"schema": schema(result)}}
    operation = {
        "operationId": f"{case.group[0].lower()}{case.group[1:]}{case.name.title().replace('_', '')}",
        "tags": [case.group],
        "summary": (case.function.__doc__ or case.name).partition("\n")[0],
        "parameters": parameters,
        "security": _security(endpoint),
        "responses": {str(endpoint.status): success} | refusals(401, 403, 404, 409, 413, 422, 429, 503),
    }
    if endpoint.has_body and endpoint.inputs:
        operation["requestBody"] = {
            "required": any(map(endpoint.requires, endpoint.inputs)),
            "content": {"application/json": {"schema": schema(endpoint.checker.type)}},
        }
    return operation


def _security(endpoint: Endpoint) -> list[Json]:
    if endpoint.is_admin:
        return [{"apiKey": []}]
    if endpoint.bearer_as or endpoint.requires("customer_id"):
        return [{"customer": []}]
    # Generated clients send a token only where one is declared, and a customer's cart needs theirs.
    return [{}, {"customer": []}] if "customer_id" in endpoint.use_case.parameters else []
