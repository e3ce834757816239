"""Copies a SQLite shop while it is being served."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from tillwright.errors import SetupError
from tillwright.runtime.db.database import Database


def back_up(db: Database, target: Path) -> None:
    """The copy is of one moment, and appears under its name only once it is whole and checked."""
    if db.file is None:
        raise SetupError("Back up PostgreSQL with its own tools, such as pg_dump.")
    partial = Path(f"{target}.partial")
    try:
        if target.exists():
            raise SetupError(f"{target} already exists.")
        _remove(partial)  # left by a backup that was killed
        _copy(db.file, partial)
        partial.rename(target)
        _sync_folder(target.parent)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot write {target}: {error}") from error
    finally:
        _remove(partial)


def _copy(file: Path, partial: Path) -> None:
    partial.touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")
        (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise SetupError(f"The copy is damaged: {verdict}")


def _remove(partial: Path) -> None:
    for ending in ("", "-journal", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(f"{partial}{ending}")


def _sync_folder(folder: Path) -> None:
    """Makes the new name outlast a power cut, where the system lets a folder be synced."""
    with suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
