"""Figures for the dashboard."""

from collections.abc import Mapping
from types import MappingProxyType

from tillwright.facade.binding import Group, UseCase
from tillwright.reports import attention, codes, sales
from tillwright.runtime.outbox.events import Subscriber

SUBSCRIBERS: Mapping[str, Subscriber] = MappingProxyType({"sales": sales.roll_up})


class Reports(Group):
    sales = UseCase(sales.by_day)
    count_to_ship = UseCase(attention.count_to_ship)
    is_used_up = UseCase(codes.is_used_up)
    order_numbers = UseCase(attention.order_numbers)
    attention = UseCase(attention.needed)
