"""Finds a file's header, recognizes its layout, and reads its cells."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from tillwright.errors import InvalidInput
from tillwright.transfer.cell_text import unguard
from tillwright.transfer.imports import files
from tillwright.transfer.imports.cells import Cells, Numeric
from tillwright.transfer.imports.dates import parse_moment
from tillwright.transfer.imports.files import Grid
from tillwright.transfer.imports.report import Finding, Report, unreadable
from tillwright.values import amounts
from tillwright.values.fields import MAX_PRICE

T = TypeVar("T")
HEADER_WITHIN = 30  # rows
_YES = frozenset({"1", "1.0", "true", "yes", "y", "x", "wahr", "vrai", "verdadero"})
_NO = frozenset({"0", "0.0", "false", "no", "n", "falsch", "faux", "falso"})
_MANGLED = re.compile(r"\d([.,]\d+)?E\+\d\d|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")
_ABOUT_NUMBERS = re.compile(r"price|weight|percent|stock|balance|^amount$|^initial value$")


@dataclass(frozen=True)
class Layout:
    name: str
    signs: tuple[str, ...]  # it is this layout if the file has all the comma-separated headers of any one
    aliases: Mapping[str, str]  # a column's name here: the comma-separated other headers it goes by

    def column(self, header: str) -> str:
        words = words_of(header)
        return next((name for name, others in self.aliases.items() if words in others.split(", ")), words)

    def fits(self, cells: Cells) -> bool:
        found = {*map(words_of, cells), *map(self.column, cells)}
        found |= {"price" for words in found if re.fullmatch(r"price [a-z]{3}", words)}  # with its currency
        return any(found.issuperset(sign.split(", ")) for sign in self.signs)


def words_of(header: str) -> str:
    """Without case or punctuation: `Variant_SKU` and `VariantSku` give `variant sku`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-zA-Z])", " ", header[:300])
    return re.sub(
        r"\b(option|attribute|address|line) ?(\d+) ?", r"\1\2 ", " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    ).strip()


class CellError(Exception):
    def __init__(self, column: str | None, message: str) -> None:
        self.column, self.message = column, message


def open_sheet(source: files.Source, layouts: Sequence[Layout], report: Report, remedy: str) -> "Sheet":
    grids, widest, broken = files.grids(source), Cells(), []
    for grid in grids:
        try:
            for number, cells in islice(files.numbered(grid), HEADER_WITHIN):
                if layout := next((layout for layout in layouts if layout.fits(cells)), None):
                    if grid.worksheet and len(grids) > 1:
                        report.notes.append(f"Only the worksheet {grid.worksheet!r} was read.")
                    return Sheet(grid, number, cells, layout, report)
                widest = cells if len(cells) > len(widest) else widest
        except InvalidInput as error:  # perhaps only because this is the wrong separator
            broken.append(error)
    if broken and len(broken) == len(grids):
        raise broken[0]
    if not widest:
        raise unreadable("The file is empty.")
    seen = ", ".join(cell[:30] for cell in widest[:12] if cell)
    raise unreadable(f"The headers are not recognized ({seen}). {remedy}")


class Sheet:
    def __init__(self, grid: Grid, header_row: int, headers: Cells, layout: Layout, report: Report) -> None:
        self.layout, self.report = layout, report
        self.zone: tzinfo = UTC  # of times that state no offset
        report.format = layout.name
        self._grid, self._header_row, self._headers = grid, header_row, headers
        self.columns = {layout.column(header): n for n, header in enumerate(headers) if header}
        self._used: set[str] = set()
        self._readings: dict[tuple[str, str], Any] = {}

    def has(self, column: str) -> bool:
        """Ask before reading a column: those never asked for are reported as unread."""
        if column not in self._used and column in self.columns:
            self._used.add(column)
            same = [header for header in self._headers if header and self.layout.column(header) == column]
            if len(same) > 1:
                message = f"The columns {' and '.join(map(repr, same))} mean the same. Remove or rename one."
                raise unreadable(message, self._header_row)
        return column in self.columns

    def present(self, *columns: str) -> list[str]:
        return [column for column in columns if self.has(column)]

    def finding(self, row: int, column: str | None, message: str) -> Finding:
        return Finding(row, column and self.header(column), message)

    def header(self, column: str) -> str:
        """As the file spells it."""
        return self._headers[self.columns[column]] if column in self.columns else column

    def check_sign(self, column: str, currency: str, remedy: str) -> None:
        """Refuses a header such as `Price (€)` over amounts that would be read in another currency."""
        header = self.header(column)
        for sign in (character for character in header if unicodedata.category(character) == "Sc"):
            try:
                amounts.without_sign(f"{sign}1", currency)
            except InvalidInput:
                raise unreadable(f"The column {header!r} is not in {currency}. {remedy}") from None

    def mention(self, row: int, column: str | None, message: str) -> None:
        self.report.findings.append(self.finding(row, column, message))

    def error(self, row: int, column: str | None, message: str) -> None:
        self.report.error(self.finding(row, column, message))

    def read(self, take: Callable[["Row"], None]) -> None:
        """Gives `take` each row, and refuses the file at the end if any was wrong."""
        width, first_width, rows = len(self._headers), None, 0
        unheaded = [n for n, header in enumerate(self._headers) if not header and n > max(self.columns.values())]
        for rows, (number, cells) in enumerate(self._body(), 1):
            first_width = first_width or len(cells)
            # Spare cells at the end of some rows only are what an unquoted separator leaves behind.
            uneven = len(cells) != first_width and max(len(cells), first_width) > width and not self._grid.worksheet
            cells += [""] * (width - len(cells))
            try:
                if uneven or any(cells[unheaded[0] if unheaded else width :]):
                    raise CellError(None, _SHIFTED)
                take(Row(self, number, cells))
            except CellError as error:
                self.error(number, error.column, error.message)
            if rows % 2_000 == 0:
                self.report.progress("Reading", rows, 0)
        if not rows:
            raise unreadable("The file has no rows below its header.", self._header_row)
        self.report.refuse_if_wrong()
        self.report.progress("Reading", rows, rows)
        if unread := [self.header(column) for column in self.columns if column not in self._used]:
            self.report.notes.append(f"Columns not read: {', '.join(unread)}.")

    def _body(self) -> Iterator[tuple[int, Cells]]:
        return (row for row in files.numbered(self._grid) if row[0] > self._header_row and row[1] != self._headers)

    def number(self, text: str, kind: str, parse: Callable[[str, amounts.DecimalMark | None], T]) -> T:
        """The file's own decimal mark is looked for only when a cell needs it."""
        if isinstance(text, Numeric):
            return parse(text, ".")
        try:
            value: T = self._readings[kind, text]
        except KeyError:
            bare = text.removeprefix("'")
            two_ways = len(set(amounts.readings(amounts.digits_of(bare)).values())) > 1
            value = self._readings[kind, text] = parse(bare, self._decimal_mark if two_ways else None)
        return value

    @cached_property
    def _decimal_mark(self) -> amounts.DecimalMark | None:
        places = [n for column, n in self.columns.items() if _ABOUT_NUMBERS.search(column)]
        cells = (cells[n] for _, cells in self._body() for n in places if n < len(cells))
        return amounts.decimal_mark_of({cell for cell in cells if not isinstance(cell, Numeric)})


_SHIFTED = (
    "The cells do not line up with the header. Put quotation marks around any value that holds the separator, "
    'such as "12,50", and give every column a header.'
)


class Row:
    """An absent column reads as blank, and a blank number, flag or date as None."""

    __slots__ = ("_cells", "_columns", "number", "sheet")

    def __init__(self, sheet: Sheet, number: int, cells: Cells) -> None:
        self.sheet, self.number, self._cells, self._columns = sheet, number, cells, sheet.columns

    def __getitem__(self, column: str) -> str:
        place = self._columns.get(column)
        return "" if place is None else self._cells[place]

    def mention(self, column: str | None, message: str) -> None:
        self.sheet.mention(self.number, column, message)

    def text(self, column: str) -> str:
        return unguard(str(self[column]))

    def line(self, column: str) -> str:
        text = unguard(str(self[column]))
        return text if text.isprintable() else re.sub(r"\s*[\t\n]\s*", " ", text)

    def code(self, column: str) -> str:
        """A SKU, barcode or the like, which a spreadsheet may have taken for a number."""
        text = self[column]
        if _MANGLED.fullmatch(text):
            message = f"A spreadsheet has replaced the value with {text}. Format the column as text and enter it again."
            raise CellError(column, message)
        return str(text).removeprefix("'").strip()

    def slug(self, column: str) -> str:
        return unicodedata.normalize("NFC", self.code(column))

    def flag(self, column: str) -> bool | None:
        word = self[column].lower()
        if word and word not in _YES and word not in _NO:
            raise CellError(column, f"{self[column]!r} is neither yes nor no. Write true or false.")
        return word in _YES if word else None

    def choice(self, column: str, meanings: Mapping[str, T]) -> T | None:
        word = self[column].lower().removeprefix("'")
        if word and word not in meanings:
            raise CellError(column, f"{self[column]!r} is not one of: {', '.join(meanings)}.")
        return meanings.get(word)

    def amount(self, column: str, currency: str) -> int | None:
        amount = self._number(column, currency, lambda text, mark: amounts.parse_amount(text, currency, mark))
        if amount and amount > MAX_PRICE:
            raise CellError(column, f"{self[column]!r} is more than any price can be.")
        return amount

    def count(self, column: str) -> int | None:
        return self._number(column, "count", amounts.parse_count)

    def decimal(self, column: str) -> Decimal | None:
        return self._number(column, "decimal", amounts.parse_number)

    def percent(self, column: str) -> Decimal | None:
        return self._number(column, "percent", amounts.parse_percent)

    def moment(self, column: str, *, ends: bool = False) -> datetime | None:
        return self.parsed(column, lambda text: parse_moment(text.removeprefix("'"), self.sheet.zone, ends=ends))

    def parsed(self, column: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(text) if (text := self[column]) else None
        except InvalidInput as error:
            raise CellError(column, error.message) from None

    def _number(self, column: str, kind: str, parse: Callable[[str, amounts.DecimalMark | None], T]) -> T | None:
        try:
            return self.sheet.number(text, kind, parse) if (text := self[column]) else None
        except InvalidInput as error:
            raise CellError(column, error.message) from None
