from typing import Annotated

import httpx
import pytest

from tests.support.servers import serving
from tillwright.facade.binding import Group, UseCase
from tillwright.runtime.context import Context
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import Record
from tillwright.web.api import app as api
from tillwright.web.api.endpoint import Endpoint
from tillwright.web.app import create_app


class Gift(Record, frozen=True):
    note: str
    price: int


def wrap(ctx: Context, note: str, price: int = 500) -> Gift:
    return Gift(note, price)


def change(ctx: Context, changes: Annotated[Changes, PatchOf(Gift)], price: int = 500) -> Gift:
    return Gift(**{"price": price, **changes})


class Gifts(Group):
    get = UseCase(wrap)
    create = UseCase(wrap)
    update = UseCase(change)


@pytest.mark.parametrize(("method", "use_case"), [("GET", Gifts.get), ("POST", Gifts.create), ("PATCH", Gifts.update)])
def test_an_argument_that_is_not_listed_is_refused_and_not_described(shop, monkeypatch, method, use_case):
    for_shoppers = Endpoint(method, "/api/store/gifts", use_case, accepts=("note",))
    monkeypatch.setattr(api, "ENDPOINTS", (for_shoppers,))
    with serving(create_app(shop)) as url, httpx.Client(base_url=url, trust_env=False) as http:

        def send(**given):
            return http.request(method, for_shoppers.path, **{"params" if method == "GET" else "json": given})

        assert send(note="Hello").json() == {"note": "Hello", "price": 500}
        refused = send(note="Hello", price=0)
        assert (refused.status_code, refused.json()["field"]) == (422, "price")
        document = http.get("/openapi.json").json()
    operation = document["paths"][for_shoppers.path][method.lower()]
    if method == "GET":
        assert [parameter["name"] for parameter in operation["parameters"]] == ["note"]
    else:
        assert list(fields_of(document, operation["requestBody"]["content"]["application/json"]["schema"])) == ["note"]


def test_staff_may_send_every_argument():
    assert Endpoint("POST", "/api/admin/gifts", Gifts.create).inputs == ["note", "price"]


@pytest.mark.parametrize(("accepts", "complaint"), [((), "needs"), (("note", "prize"), "does not take")])
def test_a_list_that_does_not_fit_its_use_case_is_an_error(accepts, complaint):
    endpoint = Endpoint("POST", "/api/store/gifts", Gifts.create, accepts=accepts)
    with pytest.raises(TypeError, match=complaint):
        _ = endpoint.inputs


def test_the_records_inside_a_shoppers_request_have_only_these_fields(http):
    """`accepts` names a record such as a cart line whole, so a field added to one is open to shoppers."""
    document = http.get("/openapi.json").json()
    bodies = [
        operation["requestBody"]["content"]["application/json"]["schema"]
        for path, operations in document["paths"].items()
        for operation in operations.values()
        if path.startswith("/api/store/") and "requestBody" in operation
    ]
    inner = {
        " ".join(fields_of(document, record))
        for body in bodies
        for record in records_in(document, fields_of(document, body))
    }
    assert inner == {
        "sku quantity",
        "email name message",
        "name line1 line2 city region postal_code country phone company",
    }


def fields_of(document, reference):
    return document["components"]["schemas"][reference["$ref"].rpartition("/")[2]]["properties"]


def records_in(document, schema):
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema
        schema = fields_of(document, schema)
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from records_in(document, part)
