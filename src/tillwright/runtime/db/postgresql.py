"""How a PostgreSQL server is named, connected to and written to, directly or through a pooler."""

import re
from functools import partial
from typing import Any
from urllib.parse import unquote

from sqlalchemy import URL, Engine, create_engine, event

from tillwright.errors import SetupError

_COMMAND_OK = 1  # libpq's PGRES_COMMAND_OK
_CONNECT_TIMEOUT_SECONDS = 5  # for each host
# Taken off before libpq reads the rest: it refuses a `/` or `%` in a password, and quotes the URL in its errors.
_CREDENTIALS = re.compile(r"(?:(?P<user>[^:/]*)(?::(?P<password>[^@]*))?@)?(?P<rest>.*)")


def parse_url(after_scheme: str) -> URL:
    """Reads it as libpq does, since SQLAlchemy's own parser takes only one host."""
    from psycopg import ProgrammingError  # slow to import, and not needed for SQLite
    from psycopg.conninfo import conninfo_to_dict

    parts = _CREDENTIALS.match(after_scheme)
    assert parts is not None
    if "@" in re.split("[/?]", parts["rest"])[0]:
        raise _not_valid("write an @ in the password as %40")
    uri = f"postgresql://{parts['rest']}"
    try:
        options = {name: str(value) for name, value in conninfo_to_dict(uri).items()}
    except (ProgrammingError, UnicodeError) as error:
        raise _not_valid(str(error).replace(f': "{uri}"', "").strip()) from None
    user, password = (options.pop(name, unquote(parts[name] or "")) or None for name in ("user", "password"))
    return URL.create("postgresql+psycopg", user, password, query=_with_a_port_for_each_host(options))


def _with_a_port_for_each_host(options: dict[str, str]) -> dict[str, str]:
    hosts, ports = (options.get(name, "").split(",") for name in ("host", "port"))
    if len(ports) not in (1, len(hosts)):
        raise _not_valid("give one port, or one for each host")
    if not all(re.fullmatch("[0-9]{0,5}", port) and 0 < int(port or 1) < 2**16 for port in ports):
        raise _not_valid("a port must be a number from 1 to 65535")
    try:
        for host in hosts:
            if not host.startswith(("/", "@")):  # a Unix socket
                host.encode("idna")
    except UnicodeError:
        raise _not_valid("a host's name is malformed") from None
    return options | {"port": ",".join(ports * (len(hosts) // len(ports)))} if any(ports) else options


def _not_valid(reason: str) -> SetupError:
    return SetupError(f"The database URL is not valid: {reason}.")


def engine(url: URL, lock_timeout: int, **options: Any) -> Engine:
    arguments = {"connect_timeout": url.query.get("connect_timeout", _CONNECT_TIMEOUT_SECONDS)}
    made = create_engine(url, connect_args=arguments, paramstyle="format", **options)
    # At the default page cost, made for spinning disks, a list of a hundred keys is planned as a table scan.
    settings = ("TIME ZONE 'UTC'", f"lock_timeout = '{lock_timeout}s'", "jit = off", "random_page_cost = 1.1")
    event.listen(made, "connect", partial(_prepare, settings))
    return made


def _prepare(settings: tuple[str, ...], connection: Any, record: Any) -> None:
    if _is_pooled(connection):
        # Each transaction may run in another session, which other programs use too.
        connection.prepare_threshold = None
        each_time = "".join(f"; SET LOCAL {setting}" for setting in settings)
    else:
        connection.prepared_max = 512
        connection.execute("; ".join(f"SET {setting}" for setting in settings), prepare=False)
        each_time = ""
    connection.commit()
    # The level is stated, since a server may default to another, and a writer must see what it waited for.
    record.info.update(
        begin_read=f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{each_time}",
        begin_write=f"BEGIN ISOLATION LEVEL READ COMMITTED{each_time}",
    )


def begin(cursor: Any, statement: str) -> None:
    """Straight through libpq, at a third of a cursor's cost. If that fails, the cursor raises the proper error."""
    connection = cursor.connection.pgconn
    if connection.exec_(statement.encode()).status != _COMMAND_OK:
        cursor.execute(statement)


def _is_pooled(connection: Any) -> bool:
    """A server greets a client with its process id. A pooler has no one server to name, and makes an id up."""
    (serving,) = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    return bool(serving != connection.info.backend_pid)
