"""Times are stored in UTC. A shop's zone decides which day they fall on, and how people read and type them."""

from datetime import MAXYEAR, MINYEAR, UTC, datetime, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from tillwright.errors import InvalidInput

UNCHOSEN = "UTC"
_SEASONS = (datetime(2027, 1, 15, tzinfo=UTC), datetime(2027, 7, 15, tzinfo=UTC))


@cache
def by_country() -> dict[str, list[str]]:
    zones: dict[str, list[str]] = {}
    for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            country, _, name, *_ = line.split("\t")
            zones.setdefault(country, []).append(name)
    return zones


def usual_in(country: str) -> str:
    """The country's zone, if all of it keeps one time."""
    names = by_country().get(country, [])
    times = {tuple(at.astimezone(ZoneInfo(name)).utcoffset() for at in _SEASONS) for name in names}
    return names[0] if len(times) == 1 else UNCHOSEN


def check_zone(typed: str) -> str:
    known = {name.lower(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}
    if name := known.get(typed.strip().lower().replace(" ", "_")):
        return name
    raise InvalidInput(f"{typed!r} is not a time zone such as America/New_York.", field="time_zone")


def in_zone(at: datetime, zone: tzinfo) -> datetime:
    return at.astimezone(zone) if _can_shift(at) else at


def as_typed_in(at: datetime, zone: tzinfo) -> datetime:
    """A time without an offset is what the shop's clocks show."""
    return at if at.tzinfo else at.replace(tzinfo=zone if _can_shift(at) else UTC)


def _can_shift(at: datetime) -> bool:
    """People write "never" as 9999-12-31, which an offset could push off the calendar."""
    return MINYEAR < at.year < MAXYEAR
