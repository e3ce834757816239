"""Reads the cells of an xlsx workbook as a stream.

openpyxl's reader builds a whole row, and every style, before its caller can count them. A small file can then take
gigabytes, so only its knowledge of number formats and dates is used.
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from xml.parsers import expat

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from tillwright.errors import InvalidInput
from tillwright.transfer.imports import limits
from tillwright.transfer.imports.cells import Cells, Numeric
from tillwright.transfer.imports.report import unreadable

_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the archive
    *(expat.ExpatError, LookupError, ValueError, ArithmeticError),  # what it holds
)
_CHUNK = 2**16
_MAX_DEPTH = 100
_MAX_ENTRIES = 200_000  # styles, worksheets or links between parts. Excel stops at 65,490 styles
_MAX_FORMAT = 255  # characters, as in Excel
Attributes = dict[str, str]


class _Element(NamedTuple):
    name: str
    parent: str
    attributes: Attributes
    text: str  # of the values and runs of text inside it


class Workbook:
    def __init__(self, data: bytes) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            _check_size(self._archive, len(data))
            main = next(path for kind, path in self._links("").values() if kind == "officeDocument")
            links, entries = self._links(main), self._entries(main, "sheet", "workbookPr")
            names = {
                links[_link_id(entry.attributes)]: entry.attributes["name"]
                for entry in entries
                if entry.name == "sheet" and entry.attributes.get("state", "visible") == "visible"
            }
            self.worksheets = {path: name for (kind, path), name in names.items() if kind == "worksheet"}
            from_1904 = any(entry.attributes.get("date1904") in ("1", "true") for entry in entries)
            self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
            parts = dict(links.values())
            self._formats = self._number_formats(parts["styles"]) if "styles" in parts else {}
            self._texts = self._shared_texts(parts["sharedStrings"]) if "sharedStrings" in parts else []
        except (*_DAMAGED, StopIteration):
            message = "The file is an archive but not an xlsx workbook. Unzip it, or save it as .xlsx."
            raise unreadable(message) from None

    def rows(self, worksheet: str) -> Iterator[tuple[int, Cells]]:
        """Each row's number, and its cells as far as the last that holds anything."""
        cells, number, column, characters = Cells(), 0, 0, 0
        try:
            for name, _, attributes, text in self._elements(worksheet, "row", "c"):
                place = attributes.get("r")
                if name == "row":
                    number = max(number + 1, int(float(place or 0)))
                    yield number, cells
                    cells, column = [], 0
                    continue
                column = max(column + 1, column_index_from_string(place.rstrip("0123456789")) if place else 0)
                if column > (limits.MAX_COLUMNS if text else limits.LAST_COLUMN):
                    raise limits.too_many_columns(number + 1)
                if text:
                    cells += [""] * (column - 1 - len(cells))
                    cells.append(value := self._value(text, attributes))
                    characters += len(value)  # a shared text is stored once, however often it is used
                    if characters > limits.MAX_EXPANDED_BYTES:
                        raise _too_large()
        except _DAMAGED:
            raise unreadable("The workbook is damaged. Open it in your spreadsheet and save it again.") from None

    def _value(self, text: str, attributes: Attributes) -> str:
        match attributes.get("t", "n"):
            case "s":
                return self._texts[int(text)]
            case "n":
                return self._number(float(text), self._formats.get(attributes.get("s", "0"), "General"))
            case "b":
                return str(bool(int(text)))
            case "d":
                return _moment(from_ISO8601(text))
        return _trimmed(text)

    def _number(self, value: float, shown_as: str) -> str:
        if _is_date_format(shown_as):
            try:
                return _moment(from_excel(value, self._epoch, timedelta=is_timedelta_format(shown_as)))
            except (OverflowError, ValueError):
                return "#VALUE!"
        number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits
        if "%" in shown_as:
            return Numeric(f"{number.scaleb(2):f}%")
        if number.adjusted() >= 15:
            return f"{value:.5E}"
        return Numeric(f"{number:f}".zfill(len(shown_as) if set(shown_as) == {"0"} else 0))

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that this one refers to, by id."""
        folder, name = posixpath.split(part)
        found = (e.attributes for e in self._entries(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"))
        return {
            link["Id"]: (
                posixpath.basename(link["Type"]),
                posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/"),
            )
            for link in found
        }

    def _number_formats(self, part: str) -> dict[str, str]:
        """By the number of the style."""
        entries = self._entries(part, "numFmt", "xf")
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= {e.attributes["numFmtId"]: e.attributes["formatCode"] for e in entries if e.parent == "numFmts"}
        used = (entry.attributes.get("numFmtId", "0") for entry in entries if entry.parent == "cellXfs")
        return {str(style): codes.get(number, "General")[:_MAX_FORMAT] for style, number in enumerate(used)}

    def _shared_texts(self, part: str) -> list[str]:
        texts = []
        for entry in self._elements(part, "si"):
            texts.append(_trimmed(entry.text))
            if len(texts) > limits.MAX_SHARED_TEXTS:
                raise unreadable(f"The workbook has more than {limits.MAX_SHARED_TEXTS:,} texts. Save it as CSV.")
        return texts

    def _entries(self, part: str, *names: str) -> list[_Element]:
        entries = []
        for entry in self._elements(part, *names):
            entries.append(entry)
            if len(entries) > _MAX_ENTRIES:
                raise unreadable(f"The workbook has more than {_MAX_ENTRIES:,} styles or parts. Save it as CSV.")
        return entries

    def _elements(self, part: str, *names: str) -> Iterator[_Element]:
        """The elements with these names, each as it ends."""
        collector, fed = _Collector(names), 0
        with self._archive.open(part) as stream:
            while chunk := stream.read(_CHUNK):
                collector.parser.Parse(chunk)
                yield from collector.take()
                fed += len(chunk)
                if fed - collector.parser.CurrentByteIndex > limits.MAX_CELL:  # expat rereads an unfinished tag
                    raise ValueError("A tag does not end.")
        collector.parser.Parse(b"", True)
        yield from collector.take()


class _Collector:
    """Keeps the wanted elements of an XML document that is fed to its parser, and nothing else."""

    def __init__(self, wanted: tuple[str, ...]) -> None:
        self._wanted, self._text = wanted, ""
        self._found: list[_Element] = []
        self._open: list[tuple[str, Attributes]] = [("", {})]
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler, self.parser.StartDoctypeDeclHandler = self._characters, self._doctype

    def take(self) -> list[_Element]:
        found, self._found = self._found, []
        return found

    def _start(self, name: str, attributes: Attributes) -> None:
        self._open.append((name.rpartition(":")[2], attributes))
        if len(self._open) > _MAX_DEPTH:
            raise ValueError("Elements are nested too deeply.")

    def _end(self, _: str) -> None:
        name, attributes = self._open.pop()
        if name in self._wanted:
            self._found.append(_Element(name, self._open[-1][0], attributes, self._text))
            self._text = ""

    def _characters(self, text: str) -> None:
        if self._open[-1][0] in ("v", "t") and self._open[-2][0] != "rPh":  # which is a guide to pronunciation
            self._text += text
            if len(self._text) > limits.MAX_CELL:
                raise unreadable(f"A cell has more than {limits.MAX_CELL:,} characters. Shorten it.")

    def _doctype(self, *_: object) -> None:
        raise ValueError("No workbook declares entities, which can expand without limit.")


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())  # no member yields more than it declares
    if unpacked > limits.MAX_EXPANDED_BYTES:
        raise _too_large()
    if unpacked > max(limits.ANY_EXPANSION_BYTES, packed * limits.MAX_EXPANSION):
        raise unreadable(f"The workbook unpacks to more than {limits.MAX_EXPANSION} times its size. Save it as CSV.")


def _too_large() -> InvalidInput:
    return unreadable(f"The workbook unpacks to more than {limits.MAX_EXPANDED_BYTES // 2**20} MB. Save it as CSV.")


def _link_id(attributes: Attributes) -> str:
    return next(value for name, value in attributes.items() if name.endswith(":id"))


@lru_cache(maxsize=1024)
def _is_date_format(shown_as: str) -> bool:
    return is_date_format(shown_as)


def _trimmed(text: str) -> str:
    """Excel writes a carriage return as `_x000D_`, and an underscore that could be misread as `_x005F_`."""
    return text.replace("_x000D_", "").replace("_x005F_", "_").strip()


def _moment(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    return str(value)
