"""Imports gift cards that were issued elsewhere. No finding repeats a code, and nobody is emailed."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import replace

from tillwright import profile
from tillwright.errors import InvalidInput
from tillwright.gift_cards import codes, issuing, ledger, records
from tillwright.gift_cards.records import StoredCard
from tillwright.gift_cards.types import Gift
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.plain_words import in_plain_words
from tillwright.runtime.validation import check_currencies, checked
from tillwright.transfer.imports.files import Source
from tillwright.transfer.imports.pacing import Pacer, batches
from tillwright.transfer.imports.report import ImportSummary, Progress, Report, unreadable
from tillwright.transfer.imports.sheet import CellError, Layout, Row, Sheet, open_sheet
from tillwright.values.addresses import check_email
from tillwright.values.money import format_money

SHORTEST, SHORTEST_NUMBER, LONGEST = 10, 12, 64
MAX_NOTE = 5_000
_ALIASES = {
    "code": "gift card code, card code, gift card, gift card number, card number, voucher code, gift code",
    "balance": "current balance, remaining balance, remaining value, remaining, balance remaining",
    "amount": "value",
    "initial value": "initial balance, initial amount",
    "currency": "currency code",
    "expires": "expires on, expires at, expiry, expiry date, expiration, expiration date, valid until",
    "email": "e mail, email address, customer email",
    "name": "customer name",
    "note": "notes",
    "status": "state",
    "enabled": "active",
    "disabled": "deactivated",
    "disabled at": "deactivated at",
}
_VALUES = ("balance", "amount", "initial value")  # the first that the file has is what is on the card
_LAYOUTS = (
    Layout("Shopify", ("last characters, balance", "code, initial value"), _ALIASES),
    Layout("Plain", tuple(f"code, {value}" for value in _VALUES), _ALIASES),
)
_REMEDY = "Use a sheet with the headers code and balance, and optionally currency, expires, email and note."
_NO_CODES = (
    "The file has only the last characters of each code, as Shopify's own export does. "
    "Add a column headed Code with the whole codes, or issue new cards."
)
_MASKED = re.compile(r"[*•●·]|\.\.\.|X{6}")
_DISABLED = MappingProxyType(
    dict.fromkeys(("active", "enabled", "expired", "spent", "redeemed", "used"), False)
    | dict.fromkeys(("disabled", "deactivated", "inactive", "canceled", "cancelled", "void"), True)
)


class _Given(Struct):
    row: int
    hash: str
    card: StoredCard


def import_gift_cards(
    ctx: Context, source: Source, dry_run: bool = False, progress: Progress | None = None
) -> ImportSummary:
    """Adds gift cards with their codes and balances. One whose code the shop has ever had is left alone."""
    report = Report(progress)
    sheet = open_sheet(source, _LAYOUTS, report, _REMEDY)
    shop, new = profile.get(ctx), list[_Given]()
    sheet.zone = shop.zone()
    given = _Reader(sheet, shop.currency, ctx.clock()).read()
    pacer = Pacer(ctx)
    for batch in batches(given, report, "Checking" if dry_run else "Writing"):
        with ctx.read() if dry_run else pacer.write() as tx:
            if not dry_run:
                tx.lock("gift card import")
            added = _not_yet_known(tx, sheet, batch)
            new += added
            if not dry_run:
                _save(tx, added)
                if new and batch[-1] is given[-1]:
                    report.record(tx, "gift-cards")
    totals = Counter[str]()
    for each in new:
        totals[each.card.currency] += each.card.balance
    if totals:
        sums = (format_money(total, currency, shop.locale) for currency, total in sorted(totals.items()))
        report.notes.insert(0, f"The new cards hold {' and '.join(sums)}.")
    return report.summary(dry_run)


def _not_yet_known(tx: Tx, sheet: Sheet, batch: Sequence[_Given]) -> list[_Given]:
    known = records.balances_by_hash(tx, [each.hash for each in batch])
    for each in batch:
        sheet.report.outcomes["unchanged" if each.hash in known else "created"] += 1
        if known.get(each.hash, same := (each.card.currency, each.card.balance)) != same:
            sheet.mention(each.row, "code", "The shop already has this card, with another balance. It is left alone.")
    return [each for each in batch if each.hash not in known]


def _save(tx: Tx, batch: Sequence[_Given]) -> None:
    cards = {each.hash: replace(each.card, id=issuing.new_card_id(), created_at=tx.now) for each in batch}
    ledger.open_with_balances(tx, list(cards.values()))
    codes.add_hashes(tx, {hashed: card.id for hashed, card in cards.items()})


class _Reader:
    def __init__(self, sheet: Sheet, currency: str, now: datetime) -> None:
        if not sheet.has("code"):
            raise unreadable(_NO_CODES)
        self._sheet, self._currency, self._now = sheet, currency, now
        self._value = next(column for column in _VALUES if sheet.has(column))
        if self._value != "balance":
            sheet.report.notes.append(f"{sheet.header(self._value)!r} was taken as what is left on each card.")
        if not sheet.has("currency"):
            sheet.check_sign(self._value, currency, "Add a column headed Currency.")
        sheet.present(*_ALIASES.keys() - _VALUES, "recipient email", "recipient name", "expired")
        self._found: dict[str, _Given] = {}

    def read(self) -> list[_Given]:
        self._sheet.read(self._take)
        return list(self._found.values())

    def _take(self, row: Row) -> None:
        code = _code(row)
        given = _Given(row.number, codes.hashed(code), self._card(row, code))
        first = self._found.setdefault(given.hash, given)
        if first.card != given.card:
            raise CellError("code", f"Row {first.row} has the same code, and differs. Keep one of them.")
        if first is not given:
            row.mention("code", f"Row {first.row} is the same card, so this one was left out.")
        elif obstacle := given.card.obstacle(self._now, given.card.currency):
            row.mention(None, f"The card is {obstacle}, so it cannot be used until staff change that.")

    def _card(self, row: Row, code: str) -> StoredCard:
        currency = row.parsed("currency", _currency) or self._currency
        if (balance := row.amount(self._value, currency)) is None:
            raise CellError(self._value, "A card needs a balance. Write 0 for one that is spent.")
        expires_at = None if row["expires"].lower() == "never" else row.moment("expires", ends=True)
        if expires_at and expires_at.year >= issuing.NEVER:
            expires_at = None
        if (row.flag("expired") or row["status"].lower() == "expired") and not expires_at:
            expires_at = self._now
        signs = (
            row.flag("disabled"),
            row.flag("enabled") is False,
            row["disabled at"],
            row.choice("status", _DISABLED),
        )
        if len(note := row.text("note")) > MAX_NOTE:
            raise CellError("note", f"A note can have at most {MAX_NOTE:,} characters.")
        email, name = _recipient(row)
        return StoredCard(
            id="",
            currency=currency,
            source="imported",
            balance=balance,
            ending=code[-codes.ENDING :],
            expires_at=expires_at,
            disabled=any(signs),
            email=email,
            name=name,
            note=note,
            created_at=self._now,
        )


def _code(row: Row) -> str:
    code = codes.plain(row.code("code"))
    if not code:
        raise CellError("code", "A card needs its code.")
    if _MASKED.search(code):
        raise CellError("code", "Part of the code is hidden. A card needs its whole code.")
    if len(code) < (SHORTEST_NUMBER if code.isdecimal() else SHORTEST):
        limit = f"at least {SHORTEST} characters, or {SHORTEST_NUMBER} if all are digits"
        raise CellError("code", f"The code is short enough to guess. It needs {limit}, besides spaces and dashes.")
    if len(code) > LONGEST or not code.isprintable():
        raise CellError("code", f"A code has at most {LONGEST} characters, all of which can be typed.")
    return code


def _currency(text: str) -> str:
    check_currencies([text.upper()], "currency")
    return text.upper()


def _recipient(row: Row) -> tuple[str | None, str]:
    """Shopify's `Email` and `Customer Name` are the buyer's where it names a recipient too."""
    email, name = ("recipient email", "recipient name") if row["recipient email"] else ("email", "name")
    called = row.line("recipient name") or row.line(name)
    try:
        checked({"name": called}, Gift)
    except InvalidInput as error:
        raise CellError(name, in_plain_words(error)) from None
    try:
        return check_email(row.text(email)).lower() if row[email] else None, called
    except InvalidInput:
        row.mention(email, "That is not an email address. The card arrives without it.")
        return None, called
