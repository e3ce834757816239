"""Spellings of text that ignore case and accents, for comparing it.

Search terms, slugs, areas and listed names are stored in these forms, so changing one needs a migration.
"""

import re
import unicodedata

_ACCENT = re.compile("[\u0300-\u036f]")


def in_capitals(text: str) -> str:
    """In capitals, without accents or stray spaces."""
    return unicodedata.normalize("NFC", " ".join(_base_letters(text).upper().split()))


def without_case_or_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _base_letters(text)).casefold()


def without_case(text: str) -> str:
    """Keeps accents, since Rose and Rosé may be two options of one product."""
    return unicodedata.normalize("NFKC", text).casefold()


def _base_letters(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
