"""A card's codes, of which only hashes are stored.

So no code can be sent twice. Each email makes its own, which ends as the card's others do and works beside them.
"""

import re
import secrets
import unicodedata

from sqlalchemy import ForeignKey, Table, bindparam

from tillwright.runtime.credentials import hash_token
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, column, metadata

ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # none that is easily read as another
ENDING = 4  # characters, which are stored and shown
SECRET = 16  # characters before those: 80 bits
_IGNORED = re.compile(r"[\s\-\u00ad\u200b-\u2015\u2060\u2212\ufeff]")  # spaces and dashes, as any program writes them

gift_card_codes = Table(
    "gift_card_codes",
    metadata,
    column("hash", Key, primary_key=True),
    column("card_id", Key, ForeignKey("gift_cards.id"), index=True),
)
_REVOKE = gift_card_codes.delete().where(gift_card_codes.c.card_id == bindparam("card"))


def plain(code: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", code)).upper()


def hashed(code: str) -> str:
    return hash_token(plain(code))


def new_ending() -> str:
    return _random(ENDING)


def new_code(ending: str) -> str:
    return "-".join(re.findall(".{1,4}", _random(SECRET) + ending))


def add(tx: Tx, card_id: str, code: str) -> None:
    tx.insert(gift_card_codes, hash=hashed(code), card_id=card_id)


def revoke_all(tx: Tx, card_id: str) -> None:
    tx.run(_REVOKE, card=card_id)


def _random(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
