"""Building blocks that check a decoded form value and give it its type."""

import re
from collections.abc import Callable
from typing import Any

from tillwright.sandbox.stripe import currencies
from tillwright.sandbox.stripe.errors import ParameterError
from tillwright.sandbox.wire import Json

Shape = Callable[[Any, str], Any]

_INTEGER = re.compile(r"-?[0-9]{1,18}")
_URL = re.compile(r"https?://(?=[^/?#])[!-~]+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+")
# Missing from the countries that Checkout collects addresses in.
_NOT_SHIPPED_TO = ("AS", "CC", "CU", "CX", "FM", "HM", "IR", "KP", "MH", "MP", "NF", "PW", "SY", "UM", "VI")


def text(longest: int = 5000, *, may_be_empty: bool = False) -> Shape:
    def check(value: Any, param: str) -> str:
        if not isinstance(value, str):
            raise ParameterError(f"Invalid string for {param}.", param=param)
        if not may_be_empty and not value.strip():
            message = f"You passed an empty string for '{param}', which cannot be unset."
            raise ParameterError(message, code="parameter_invalid_empty", param=param)
        if len(value) > longest:
            raise ParameterError(f"Invalid string: {param} must be at most {longest} characters.", param=param)
        return value

    return check


def integer(least: int = 0, most: int | None = None) -> Shape:
    def check(value: Any, param: str) -> int:
        if not isinstance(value, str) or not _INTEGER.fullmatch(value):
            problem = f"Invalid integer: {value}"
        elif int(value) < least:
            problem = f"This value must be greater than or equal to {least}."
        elif most is not None and int(value) > most:
            problem = f"This value must be less than or equal to {most}."
        else:
            return int(value)
        raise ParameterError(problem, code="parameter_invalid_integer", param=param)

    return check


def boolean(value: Any, param: str) -> bool:
    if value not in ("true", "false", "True", "False"):
        raise ParameterError(f"Invalid boolean: {value}", param=param)
    return value in ("true", "True")


def only(simulated: bool) -> Shape:
    """A switch whose other position the sandbox cannot honor."""

    def check(value: Any, param: str) -> bool:
        if boolean(value, param) != simulated:
            raise ParameterError(f"The sandbox does not simulate {param}={value}.", param=param)
        return simulated

    return check


def clearable(shape: Shape) -> Shape:
    """Also takes an empty string, which asks for the value to be removed."""
    return lambda value, param: value if value == "" else shape(value, param)


def one_of(listing: str) -> Shape:
    choices = tuple(listing.split())

    def check(value: Any, param: str) -> Any:
        if value not in choices:
            raise ParameterError(f"Invalid {param}: must be one of {', '.join(choices)}", param=param)
        return value

    return check


def currency(value: Any, param: str) -> str:
    if not isinstance(value, str) or value.lower() not in currencies.SUPPORTED:
        raise ParameterError(f"Invalid currency: {value}.", param=param)
    return value.lower()


def delivery_country(value: Any, param: str) -> str:
    country: str = text(2)(value, param)
    if country.upper() in _NOT_SHIPPED_TO:
        raise ParameterError(f"Country '{country}' is not supported.", param=param)
    return country


def url(value: Any, param: str) -> Any:
    if not _URL.fullmatch(text()(value, param)):
        raise ParameterError("Not a valid URL", code="url_invalid", param=param)
    return value


def email(value: Any, param: str) -> Any:
    if not _EMAIL.fullmatch(text(800)(value, param)) or not value.isascii():
        raise ParameterError(f"Invalid email address: {value}", code="email_invalid", param=param)
    return value


def metadata(value: Any, param: str) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ParameterError(f"Invalid object: {param}", param=param)
    if len(value) > 50:
        raise ParameterError("Metadata can have up to 50 keys.", param=param)
    for key, entry in value.items():
        if len(key) > 40:
            raise ParameterError(f"Metadata keys can have up to 40 characters: {key}", param=param)
        text(500, may_be_empty=True)(entry, f"{param}[{key}]")
    return value


def merge_metadata(current: Json, changes: Json | None) -> Json:
    """An empty value removes its key."""
    merged = {key: value for key, value in {**current, **(changes or {})}.items() if value}
    return metadata(merged, "metadata")


def array(item: Shape, longest: int = 100) -> Shape:
    def check(value: Any, param: str) -> list[Any]:
        if not isinstance(value, dict) or any(str(index) not in value for index in range(len(value))):
            raise ParameterError(f"Invalid array: {param}", param=param)
        if len(value) > longest:
            raise ParameterError(f"Array {param} can have at most {longest} elements.", param=param)
        return [item(value[str(index)], f"{param}[{index}]") for index in range(len(value))]

    return check


def fields(*required: str, **known: Shape) -> Shape:
    def check(value: Any, param: str) -> Json:
        def path(name: str) -> str:
            return f"{param}[{name}]" if param else name

        if not isinstance(value, dict):
            raise ParameterError(f"Invalid object: {param}", param=param)
        for name in value:
            if name not in known:
                message = f"Received unknown parameter: {path(name)} (or one the sandbox does not simulate)"
                raise ParameterError(message, code="parameter_unknown", param=path(name))
        for name in required:
            if name not in value:
                message = f"Missing required param: {path(name)}."
                raise ParameterError(message, code="parameter_missing", param=path(name))
        return {name: known[name](entry, path(name)) for name, entry in value.items()}

    return check


def time_range(value: Any, param: str) -> Any:
    moment = integer()
    shape = fields(gt=moment, gte=moment, lt=moment, lte=moment) if isinstance(value, dict) else moment
    return shape(value, param)
