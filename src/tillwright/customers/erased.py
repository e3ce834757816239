"""The address that erasure leaves in place of a person's own."""

import re
import secrets


def new_stand_in() -> str:
    return f"erased-{secrets.token_hex(6)}@erased.invalid"


def is_stand_in(email: str) -> bool:
    return re.fullmatch(r"erased-[0-9a-f]{12}@erased\.invalid", email) is not None
