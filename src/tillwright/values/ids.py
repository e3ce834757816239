"""Identifiers start with the time, so that they sort by age and new rows land together in an index."""

import secrets
import time


def new_id(prefix: str, random_bytes: int = 5) -> str:
    return f"{prefix}_{time.time_ns() // 1000:013x}{secrets.token_hex(random_bytes)}"


def unguessable_id(prefix: str) -> str:
    """For records that whoever knows the id may read."""
    return new_id(prefix, random_bytes=16)


def is_same_secret(given: str | None, secret: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def is_newer(one: str, other: str) -> bool:
    return one.partition("_")[2] > other.partition("_")[2]
