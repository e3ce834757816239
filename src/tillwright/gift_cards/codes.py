"""A card's codes, of which only hashes are stored.

So no code can be sent twice. Each email makes its own, which ends as the card's others do and works beside them.
"""

import re
import secrets
import unicodedata
from collections.abc import Mapping

from sqlalchemy import Boolean, ForeignKey, Table, bindparam, select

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
    column("revoked", Boolean),  # and kept, so that importing it again makes no second card
)
_k = gift_card_codes.c
_REVOKE = gift_card_codes.update().where(_k.card_id == bindparam("card"))
_WORKING = select(_k.hash).where(_k.card_id == bindparam("card"), ~_k.revoked).limit(1)


def plain(code: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", code)).upper()


def hashed(code: str) -> str:
    return hash_token(plain(code))


def new_ending(unlike: str | None = None) -> str:
    ending = _random(ENDING)
    return new_ending(unlike) if ending == unlike else ending


def mint(tx: Tx, card_id: str, ending: str) -> str:
    """One more code for the card."""
    code = "-".join(re.findall(".{1,4}", _random(SECRET) + ending))
    add_hashes(tx, {hashed(code): card_id})
    return code


def add_hashes(tx: Tx, card_ids: Mapping[str, str]) -> None:
    tx.insert_many(
        gift_card_codes, [{"hash": key, "card_id": card, "revoked": False} for key, card in card_ids.items()]
    )


def has_any(tx: Tx, card_id: str) -> bool:
    return tx.one(_WORKING, card=card_id) is not None


def revoke_all(tx: Tx, card_id: str) -> None:
    tx.run(_REVOKE, card=card_id, revoked=True)


def _random(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
