"""Says why the database could not be used, in words that are safe to show to a shopper."""

from tillwright.errors import Unavailable

_BUSY = "The database is busy or unreachable. Try again."
_FULL = "The database's disk is full, so nothing can be saved. Try again later."
_READ_ONLY = "The database is read-only just now, so nothing can be saved. Try again later."
_DISK_FAULT = "The database's disk refused to read or write. It may be full, read-only or failing. Try again later."

# By SQLite's primary result code, or PostgreSQL's SQLSTATE.
_STORAGE_FAULTS = {
    "SQLITE_FULL": _FULL,
    "SQLITE_READONLY": _READ_ONLY,
    "SQLITE_IOERR": _DISK_FAULT,
    "SQLITE_CANTOPEN": _DISK_FAULT,
    "53100": _FULL,
    "25006": _READ_ONLY,
    "58030": _DISK_FAULT,
}


def code_of(error: BaseException) -> str | None:
    """SQLITE_IOERR for SQLITE_IOERR_WRITE, say."""
    if name := getattr(error, "sqlite_errorname", None):
        return "_".join(name.split("_")[:2])
    return getattr(error, "sqlstate", None)


def is_read_only(error: BaseException) -> bool:
    return _STORAGE_FAULTS.get(code_of(error) or "") == _READ_ONLY


def refusal(error: BaseException) -> Unavailable:
    return Unavailable(_STORAGE_FAULTS.get(code_of(error) or "", _BUSY), code="database_unavailable")
