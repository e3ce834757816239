"""Spells a file's tax classes, customer groups and collections as the shop does. A file may bring new ones."""

from collections.abc import Sequence

from tillwright.catalog.spelling import Slugs
from tillwright.errors import InvalidInput
from tillwright.profile.names import CUSTOMER_GROUP, TAX_CLASS, Names
from tillwright.runtime.db import Tx
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft
from tillwright.transfer.imports.sheet import Sheet
from tillwright.transfer.price_list import PriceKey


class Speller:
    def __init__(self, tx: Tx, sheet: Sheet) -> None:
        self._sheet, self._slugs = sheet, Slugs(tx)
        self._classes, self._groups = Names(tx, TAX_CLASS), Names(tx, CUSTOMER_GROUP)
        self._spelled: dict[tuple[Names, str], str] = {}

    def spell(self, drafts: Sequence[ProductDraft]) -> None:
        for draft in drafts:
            if draft.collections and any(self._slugs.admit(slug) != slug for slug in draft.collections):
                draft.collections = {self._slugs.admit(slug): title for slug, title in draft.collections.items()}
            for variant in draft.variants:
                self._spell_variant(variant)

    def save(self, tx: Tx) -> None:
        self._classes.save(tx)
        self._groups.save(tx)

    def _spell_variant(self, variant: VariantDraft) -> None:
        if typed := variant.fields.get("tax_class"):
            variant.fields["tax_class"] = self._name(self._classes, typed, variant.row, "tax class")
        for key in [key for key in variant.prices if key.kind == "group"]:
            amount, group = variant.prices.pop(key), self._groups.find(key.qualifier)
            if amount is not None:
                group = self._name(self._groups, key.qualifier, variant.row, key.header)
            if group:
                variant.prices[PriceKey("group", key.currency, group)] = amount

    def _name(self, names: Names, typed: str, row: int, column: str) -> str:
        """What is wrong or new about a name is said once, at its first row."""
        if (names, typed) not in self._spelled:
            try:
                self._spelled[names, typed] = names.find(typed) or self._new(names, typed, row, column)
            except InvalidInput as error:
                self._spelled[names, typed] = typed
                self._sheet.error(row, column, error.message)
        return self._spelled[names, typed]

    def _new(self, names: Names, typed: str, row: int, column: str) -> str:
        name = names.admit(typed, column)
        lacks = (
            "tax class, which has no rate yet" if names is self._classes else "customer group, with nobody in it yet"
        )
        self._sheet.mention(row, column, f"{name!r} is added as a new {lacks}.")
        return name
