"""The tax classes that goods, shipping methods and rates choose from."""

from msgspec import Struct

from tillwright.errors import InvalidInput
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.values.fields import Name


class TaxClass(Struct, frozen=True):
    name: str


def add_class(ctx: Context, name: Name) -> TaxClass:
    """Adds a tax class that has no rate yet, or whose rates come from a tax provider. Adding it again does nothing."""
    with ctx.write() as tx:
        return TaxClass(names.add(tx, names.TAX_CLASS, name))


def list_classes(ctx: Context) -> list[TaxClass]:
    """Every tax class, beginning with `standard` and `none`."""
    with ctx.read() as tx:
        return [TaxClass(name) for name in names.Names(tx, names.TAX_CLASS).all()]


def class_for_rate(classes: names.Names, typed: str) -> str:
    """The class as the list spells it, which a rate may add to."""
    if classes.find(typed) == names.UNTAXED:
        message = f"The class {names.UNTAXED!r} is for goods that are never taxed, so it cannot have a rate."
        raise InvalidInput(message, code="never_applies", field="tax_class")
    return classes.define(typed, "tax_class")
