"""Turns a CSV or xlsx file into rows of trimmed text."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tillwright.transfer.imports import limits
from tillwright.transfer.imports.cells import Cells
from tillwright.transfer.imports.report import unreadable

MAX_BYTES = 100 * 2**20
_NOT_UTF8 = (
    'The file\'s encoding is not UTF-8. Save it from your spreadsheet as "CSV UTF-8" or as .xlsx, and import that.'
)

Source = Path | str | bytes


@dataclass(frozen=True)
class Grid:
    """One way to see the file as numbered rows: a worksheet, or text with one separator."""

    rows: Callable[[], Iterator[tuple[int, Cells]]]
    worksheet: str | None = None


def grids(source: Source) -> list[Grid]:
    data = _content(source)
    if data.startswith(b"PK\x03\x04"):
        from tillwright.transfer.imports.workbook import Workbook  # openpyxl is slow to load

        workbook = Workbook(data)
        return [Grid(partial(workbook.rows, path), name) for path, name in workbook.worksheets.items()]
    if b"\0" in data:
        raise unreadable(f"It holds NUL bytes, as UTF-16 and old .xls files do. {_NOT_UTF8}")
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL))  # its default is shorter than a description
    return [Grid(partial(_text_rows, data, separator)) for separator in ",;\t|"]


def numbered(grid: Grid) -> Iterator[tuple[int, Cells]]:
    """The rows that hold anything."""
    filled = 0
    for number, cells in grid.rows():
        holds_anything = any(cells)
        filled += holds_anything
        if filled > limits.MAX_ROWS or number > limits.LAST_ROW:
            raise unreadable(f"The file has more than {limits.MAX_ROWS:,} rows. Split it and import each part.")
        if holds_anything:
            yield number, cells


def _content(source: Source) -> bytes:
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise unreadable(f"The file cannot be read: {error.strerror}.") from None
    if len(source) > MAX_BYTES:
        raise unreadable(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it and import each part.")
    return source


def _text_rows(data: bytes, separator: str) -> Iterator[tuple[int, Cells]]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    number, length = 1, 0  # of the row being read

    def lines() -> Iterator[str]:
        """A row is measured on its way in, since the reader splits all of it before its cells can be counted."""
        nonlocal length
        while line := text.readline(limits.MAX_ROW + 1):
            length += len(line)
            if length > limits.MAX_ROW:
                message = f"The row has more than {limits.MAX_ROW:,} characters. Delete the columns not needed."
                raise unreadable(message, number)
            yield line

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            if len(cells) > limits.MAX_COLUMNS:
                raise limits.too_many_columns(number)
            yield number, list(map(str.strip, cells))
            number, length = number + 1, 0
    except UnicodeDecodeError:
        raise unreadable(_NOT_UTF8) from None
    except csv.Error as error:
        message = f"A quotation mark is unclosed or misplaced ({error}). Mend it, or export the file again."
        raise unreadable(message, number) from None
