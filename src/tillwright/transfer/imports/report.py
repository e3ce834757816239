"""What an import tells its user."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tillwright.errors import InvalidInput
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events

MAX_ERRORS = 100
Outcome = Literal["created", "updated", "unchanged"]
# Called with the stage ("Reading", "Matching", "Checking" or "Writing"), how much of it is done, and its whole.
Progress = Callable[[str, int, int], None]


class Finding(Struct, frozen=True):
    row: int | None  # as a spreadsheet numbers it
    column: str | None
    message: str

    def __str__(self) -> str:
        place = ", ".join(filter(None, (f"Row {self.row}" if self.row else None, self.column)))
        return f"{place}: {self.message}" if place else self.message


class ImportSummary(Struct, frozen=True, kw_only=True):
    format: str
    created: int  # products, stock counts, tax rates, customers or gift cards
    updated: int
    unchanged: int
    notes: list[str]
    findings: list[Finding]  # rows that arrived altered or inactive, or were left out
    dry_run: bool


def unreadable(message: str, row: int | None = None) -> InvalidInput:
    return _refusal([Finding(row, None, message)])


def _refusal(errors: list[Finding]) -> InvalidInput:
    count = f"{len(errors)} or more" if len(errors) == MAX_ERRORS else len(errors)
    lead = f" The file has {count} errors. The first:" if len(errors) > 1 else ""
    return InvalidInput(f"Nothing was imported.{lead} {errors[0]}", code="invalid_file", findings=errors)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Report:
    def __init__(self, progress: Progress | None) -> None:
        self.progress: Progress = progress or (lambda *_: None)
        self.format = ""
        self.outcomes: Counter[Outcome] = Counter()
        self.notes: list[str] = []
        self.findings: list[Finding] = []
        self._errors: list[Finding] = []

    def error(self, finding: Finding) -> None:
        self._errors.append(finding)
        if len(self._errors) == MAX_ERRORS:
            self.refuse_if_wrong()

    def refuse_if_wrong(self) -> None:
        if self._errors:
            raise _refusal(_by_row(self._errors))

    def record(self, tx: Tx, kind: str) -> None:
        created, updated = self.outcomes["created"], self.outcomes["updated"]
        events.record(tx, "import.finished", "import", kind=kind, format=self.format, created=created, updated=updated)

    def summary(self, dry_run: bool) -> ImportSummary:
        return ImportSummary(
            format=self.format,
            created=self.outcomes["created"],
            updated=self.outcomes["updated"],
            unchanged=self.outcomes["unchanged"],
            notes=self.notes,
            findings=_by_row(self.findings),
            dry_run=dry_run,
        )


def _by_row(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.row or 0)
