"""Strict checking of input against its annotation, the same for the library and the API."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec
import msgspec.inspect

from tillwright.errors import InvalidInput
from tillwright.runtime.plain_words import MISMATCHES
from tillwright.values.fields import Limits, Record
from tillwright.values.money import exponents

T = TypeVar("T")
Changes = Mapping[str, Any]

_ESCAPED_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")
_PATH = re.compile(r" - at (?:`key` in )?`\$\.?([^`]*)`$")
_NAMED_FIELD = re.compile(r"Object (?:contains unknown|missing required) field `(.*)`")


@dataclass(frozen=True)
class PatchOf:
    """In `Annotated[Changes, PatchOf(Product)]`: any of that record's fields, all optional."""

    record: type[msgspec.Struct]
    without: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [name for name in self.record.__struct_fields__ if name not in self.without]

    def only(self, names: Collection[str]) -> "PatchOf":
        return PatchOf(self.record, (*self.without, *(name for name in self.names if name not in names)))


def patch_of(annotation: Any) -> PatchOf | None:
    marker = get_args(annotation)[1] if get_origin(annotation) is Annotated else None
    return marker if isinstance(marker, PatchOf) else None


@cache
def _patch_type(patch: PatchOf) -> type[msgspec.Struct]:
    optional = [
        (field.name, field.type | msgspec.UnsetType, msgspec.UNSET)
        for field in msgspec.structs.fields(patch.record)
        if field.name not in patch.without
    ]
    name = patch.record.__name__.removeprefix("New") + "Changes"
    return msgspec.defstruct(name, optional, bases=(Record,), frozen=True)


def input_type(annotation: Any) -> Any:
    """The type that checks input for a stored one: the same shape, with its `Limits` in force."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        marks = [mark.meta if isinstance(mark, Limits) else mark for mark in arguments[1:]]
        return Annotated[input_type(arguments[0]), *marks]
    if origin in (Union, UnionType):
        return reduce(or_, map(input_type, arguments))
    if origin not in (None, Literal):
        return origin[tuple(map(input_type, arguments))]
    is_struct = isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)
    return _input_struct(annotation) if is_struct else annotation


@cache
def _input_struct(stored: type[msgspec.Struct]) -> type[msgspec.Struct]:
    found, config = msgspec.structs.fields(stored), stored.__struct_config__
    field: Any = msgspec.field  # which takes both, when one or both say that there is none
    checking = [
        (f.name, input_type(f.type), field(default=f.default, default_factory=f.default_factory)) for f in found
    ]
    if all(kind == each.type for (_, kind, _), each in zip(checking, found, strict=True)):
        return stored
    return msgspec.defstruct(
        stored.__name__,
        checking,
        module=stored.__module__,
        namespace={"__doc__": stored.__doc__},
        kw_only=True,
        forbid_unknown_fields=config.forbid_unknown_fields,
    )


def wire_type(annotation: Any) -> Any:
    """The type that JSON for this annotation is decoded as."""
    return _patch_type(patch) if (patch := patch_of(annotation)) else annotation


class Checker:
    """Turns JSON, or any Python value, into a valid value of one annotation."""

    def __init__(self, annotation: Any, name: str = "") -> None:
        given = wire_type(annotation)
        self.type = input_type(given)
        self._is_patch = given is not annotation
        self._check, self._decode = (msgspec.json.Decoder(kind).decode for kind in (self.type, given))
        self._name = name

    def verify(self, json: bytes) -> bytes:
        if b"\\u0000" in json and _ESCAPED_NUL.search(json):
            raise InvalidInput("Text may not contain the NUL character.", field=self._name or None)
        try:
            self._check(json)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise self.invalid(error) from None
        return json

    def decode(self, json: bytes) -> Any:
        value = self._decode(self.verify(json))
        if self._is_patch:
            return {k: v for k, v in msgspec.structs.asdict(value).items() if v is not msgspec.UNSET}
        return value

    def check(self, value: Any) -> Any:
        # Struct constructors validate nothing; a trip through JSON applies exactly the API's rules.
        try:
            json = msgspec.json.encode(value)
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.EncodeError) as error:
            raise self.invalid(error) from None
        return self.decode(json)

    def invalid(self, error: Exception) -> InvalidInput:
        found, cause = _PATH.search(str(error)), _PATH.sub("", str(error))
        path = found[1] if found else ""
        if cause.startswith("Invalid enum value") and (choices := _choices(self.type, path)):
            cause += f". Use one of: {', '.join(choices)}."
        elif named := _NAMED_FIELD.fullmatch(cause):
            path = f"{path}.{named[1]}".lstrip(".")
        field = self._name + path if not path or path.startswith("[") else path
        cause = MISMATCHES.get(cause, cause)
        return InvalidInput(f"{field}: {cause}" if field else cause, field=field or None)


def _choices(annotation: Any, path: str) -> list[str]:
    """The values allowed at a path such as `lines[0].outcome`, which msgspec's errors leave out."""
    kinds = _alternatives(msgspec.inspect.type_info(annotation))
    for step in re.findall(r"\[.*?\]|\w+", path):
        inner = [field.type for kind in kinds for field in getattr(kind, "fields", ()) if field.encode_name == step]
        inner += [kind.item_type for kind in kinds if isinstance(kind, msgspec.inspect.CollectionType)]
        kinds = [kind for each in inner for kind in _alternatives(each)]
    return [str(value) for kind in kinds if isinstance(kind, msgspec.inspect.LiteralType) for value in kind.values]


def _alternatives(kind: msgspec.inspect.Type) -> list[msgspec.inspect.Type]:
    return list(kind.types) if isinstance(kind, msgspec.inspect.UnionType) else [kind]


@cache
def checker_for(record: Hashable) -> Checker:
    return Checker(record)


def checked(value: object, record: type[T]) -> T:
    result: T = checker_for(cast(Hashable, record)).check(value)
    return result


def check_currencies(currencies: Iterable[str], field: str) -> None:
    for currency in currencies:
        if currency not in exponents():
            raise InvalidInput(f"{currency} is not an ISO 4217 currency.", field=field)
