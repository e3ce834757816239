"""A private PgBouncer in transaction mode, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.ports import free_port
from tests.support.servers import accepts, missing, wait_until

_SETTINGS = """
[databases]
* = host={server.hostname} port={server.port} user={server.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {sessions}
server_round_robin = 1
"""


@contextmanager
def pgbouncer(database_url, sessions=3):
    """Yields the URL of the same database, through the pooler."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer") or missing("PgBouncer")
    server, port = urlsplit(database_url), free_port()
    with tempfile.TemporaryDirectory(prefix="tillwright-pgbouncer-") as folder:
        file = Path(folder, "pgbouncer.ini")
        file.write_text(_SETTINGS.format(server=server, port=port, sessions=sessions))
        user = ["--user", "postgres"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([program, "--quiet", *user, file]) as process:
            try:
                wait_until(lambda: process.poll() is not None or accepts(port))
                yield f"postgresql://{server.username}@127.0.0.1:{port}{server.path}"
            finally:
                process.kill()
