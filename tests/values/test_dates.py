from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from tillwright.values.dates import format_date, format_day, format_moment

LATE, BERLIN = datetime(2027, 1, 3, 23, 5, tzinfo=UTC), ZoneInfo("Europe/Berlin")


def test_dates_are_written_in_the_zone_and_language_given():
    assert format_date(LATE, UTC) == "January 3, 2027"
    assert format_date(LATE, BERLIN, "de") == "4. Januar 2027"
    assert format_date(LATE, BERLIN, "en_GB", "medium") == "4 Jan 2027"
    assert format_moment(LATE, BERLIN) == "Jan 4, 2027, 00:05"
    assert format_moment(LATE, BERLIN, "de", with_zone=True) == "04.01.2027, 00:05 CET"
    assert [format_day(date(2027, 1, 4), locale) for locale in ("en", "en_GB")] == ["Jan 4", "4 Jan"]


def test_the_last_day_of_the_calendar_can_be_written_in_any_zone():
    assert format_moment(datetime(9999, 12, 31, 23, 59, tzinfo=UTC), BERLIN) == "Dec 31, 9999, 23:59"
