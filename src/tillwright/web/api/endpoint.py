"""Maps a request onto a use case's parameters, and its result onto JSON.

A parameter is filled from the path if the path names it. `idempotency_key`, `client` and, in the store API,
`customer_id` come from headers. The rest are the query of a GET or DELETE, or else the body. In the store API
they are only those that the endpoint `accepts`.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_origin

import msgspec

from tillwright.errors import InvalidInput
from tillwright.facade.binding import UseCase
from tillwright.runtime.paging import Cursor, Limit, Page, page_of_all
from tillwright.runtime.validation import Changes, Checker, patch_of, wire_type
from tillwright.staff import keys
from tillwright.staff.permissions import Permission
from tillwright.values.fields import Record
from tillwright.web import problems
from tillwright.web.asgi import SLASH
from tillwright.web.bearer import admin_shop, bearer
from tillwright.web.site import AnyRequest, Pool, Site


@dataclass(frozen=True)
class Endpoint:
    method: Literal["GET", "POST", "PATCH", "DELETE"]
    path: str
    use_case: UseCase[..., Any]
    creates: bool = False
    pool: Pool = "quick"
    bearer_as: str | None = None  # the parameter that takes the bearer token itself
    needs: Permission | None = None  # in the admin API; by default `view` for a GET, and otherwise `change`
    accepts: tuple[str, ...] = ()  # in the store API: the arguments, or the fields of a patch, that a shopper may send

    @property
    def is_admin(self) -> bool:
        return self.path.startswith("/api/admin/")

    @cached_property
    def status(self) -> int:
        return 204 if self.use_case.hints["return"] is type(None) else 201 if self.creates else 200

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @cached_property
    def inputs(self) -> list[str]:
        """The parameters that the query or body gives."""
        elsewhere = {
            *self.path_names,
            "idempotency_key",
            "client",
            self.bearer_as,
            self.is_admin or "customer_id",
        }
        names = [name for name in self.use_case.parameters if name not in elsewhere]
        return names if self.is_admin else self._open_to_shoppers(names)

    def _open_to_shoppers(self, names: list[str]) -> list[str]:
        patches = {name: patch for name in names if (patch := patch_of(self.use_case.hints[name]))}
        if patches:
            name, patch = next(iter(patches.items()))
            inputs, known = [name], patch.names
        else:
            inputs, known = [name for name in names if name in self.accepts], names
        if unknown := [name for name in self.accepts if name not in known]:
            raise TypeError(f"{self.method} {self.path} accepts {unknown}, which its use case does not take.")
        if missing := [name for name in names if name not in inputs and self.requires(name)]:
            raise TypeError(f"{self.method} {self.path} does not accept {missing}, which its use case needs.")
        return inputs

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")

    @cached_property
    def _pages_here(self) -> bool:
        """A list that its use case gives whole still takes `limit` and `cursor`, like every other."""
        is_list = get_origin(self.use_case.hints["return"]) in (list, Page)
        return self.method == "GET" and is_list and "limit" not in self.use_case.parameters

    def requires(self, name: str) -> bool:
        parameter = self.use_case.parameters.get(name)
        return parameter is not None and parameter.default is inspect.Parameter.empty

    @cached_property
    def _whole_body(self) -> str | None:
        """The parameter that is the body, where a single record is all the use case takes."""
        only = wire_type(self.use_case.hints[self.inputs[0]]) if len(self.inputs) == 1 else None
        return self.inputs[0] if isinstance(only, type) and issubclass(only, msgspec.Struct) else None

    @cached_property
    def checker(self) -> Checker:
        case = self.use_case
        if self._whole_body:
            body = case.hints[self._whole_body]
            if not self.is_admin and (patch := patch_of(body)):
                body = Annotated[Changes, patch.only(self.accepts)]
            return Checker(body)
        fields: list[Any] = [
            (name, case.hints[name]) if self.requires(name) else (name, case.hints[name], case.parameters[name].default)
            for name in self.inputs
        ]
        if self._pages_here:
            fields += [("limit", Limit | None, None), ("cursor", Cursor, None)]
        name = f"{case.group}{case.name.title().replace('_', '')}"
        return Checker(msgspec.defstruct(name, fields, bases=(Record,), frozen=True, kw_only=True))

    def answer(self, site: Site, request: AnyRequest, body: bytes) -> bytes:
        needs = self.needs or ("view" if self.method == "GET" else "change")
        shop = admin_shop(site, request, needs) if self.is_admin else site.shop
        arguments = {name: request.path_params[name].replace(SLASH, "/") for name in self.path_names}
        arguments |= self._from_headers(site, request)
        given = self.checker.decode(body or b"{}") if self.has_body else self._from_query(request.query_params)
        arguments |= {self._whole_body: given} if self._whole_body else msgspec.structs.asdict(given)
        function: Callable[..., Any] = self.use_case.function
        if self._pages_here:
            limit, cursor = arguments.pop("limit"), arguments.pop("cursor")
            return msgspec.json.encode(_page(function(shop.ctx, **arguments), limit, cursor))
        with nullcontext() if self.is_admin else problems.answering_a_shopper():
            result = function(shop.ctx, **arguments)
        return b"" if result is None else msgspec.json.encode(Page(result, None) if type(result) is list else result)

    def _from_query(self, query: Mapping[str, str]) -> Any:
        try:
            return msgspec.convert(dict(query), self.checker.type, strict=False)
        except msgspec.ValidationError as error:
            raise self.checker.invalid(error) from None

    def _from_headers(self, site: Site, request: AnyRequest) -> dict[str, Any]:
        wanted, found = self.use_case.parameters, dict[str, Any]()
        if self.bearer_as:
            found[self.bearer_as] = bearer(request, required=True)
        if "customer_id" in wanted and not self.is_admin:
            token = bearer(request, required=self.requires("customer_id"))
            # A server that sends its API key with every call is shopping as a guest.
            as_guest = token is None or (token.startswith(keys.PREFIX) and not self.requires("customer_id"))
            found["customer_id"] = None if as_guest else site.shop.accounts.authenticate(token or "").id
        if "client" in wanted:
            found["client"] = site.client(request)
        if "idempotency_key" in wanted:
            if (key := request.headers.get("idempotency-key")) is not None:
                found["idempotency_key"] = self.use_case.checkers["idempotency_key"].check(key)
            elif self.requires("idempotency_key"):
                raise InvalidInput("This call needs an Idempotency-Key header.", code="idempotency_key_required")
        return found


def _page(whole: list[Any] | Page[Any], limit: int | None, cursor: str | None) -> Page[Any]:
    items = whole.items if isinstance(whole, Page) else whole
    return page_of_all({str(place): item for place, item in enumerate(items)}, limit or len(items), cursor)
