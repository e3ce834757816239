"""The groups that customers, group prices and promotions choose from."""

from msgspec import Struct

from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.values.fields import Name


class CustomerGroup(Struct, frozen=True):
    name: str


def add_group(ctx: Context, name: Name) -> CustomerGroup:
    """Adds a customer group that has nobody in it yet. Adding it again does nothing."""
    with ctx.write() as tx:
        return CustomerGroup(names.add(tx, names.CUSTOMER_GROUP, name))


def list_groups(ctx: Context) -> list[CustomerGroup]:
    """Every customer group, by name."""
    with ctx.read() as tx:
        return [CustomerGroup(name) for name in names.Names(tx, names.CUSTOMER_GROUP).all()]
