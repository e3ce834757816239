"""What is kept of an error in background work, to be shown to staff."""

from tillwright.errors import Refusal


def describe(error: Exception) -> str:
    """Never empty, and always storable: a failure that cannot be recorded would stop the work around it."""
    text = str(error).partition("\n")[0]  # PostgreSQL goes on to quote the row, which may hold an address
    if not (text and isinstance(error, Refusal | OSError)):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    return "".join(character if character.isprintable() else " " for character in text[:500])
