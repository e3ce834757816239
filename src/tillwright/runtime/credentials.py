"""Passwords and bearer tokens. Only their hashes are stored, and whatever must be read again is sealed."""

import hashlib
import hmac
import secrets
from functools import cache
from typing import TYPE_CHECKING

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


@cache
def _hasher() -> PasswordHasher:
    # OWASP's Argon2id profile; the library's default takes 64 MB for each sign-in in flight.
    return PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_password(password: str) -> str:
    return _hasher().hash(password)


def password_matches(stored: str | None, password: str) -> bool:
    if stored is None:
        hash_password(password)  # as slow as a real check, so timing does not show who has an account
        return False
    try:
        return _hasher().verify(stored, password)
    except VerificationError:
        return False


def new_token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(24)}"


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def seal(content: bytes, secret: bytes) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + _cipher(secret).encrypt(nonce, content, None)


def unseal(sealed: bytes, secret: bytes) -> bytes:
    return _cipher(secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


def _cipher(secret: bytes) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # most commands seal nothing

    return AESGCM(hmac.digest(b"outcome", secret, "sha256"))
