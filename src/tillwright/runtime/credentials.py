"""Passwords and bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError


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
