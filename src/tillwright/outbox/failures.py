"""What is kept of an error in background work, to be shown to staff."""


def describe(error: Exception) -> str:
    """Never empty, and always storable: a failure that cannot be recorded would stop the work around it."""
    text = str(error)[:500] or type(error).__name__
    return "".join(character if character.isprintable() else " " for character in text)
