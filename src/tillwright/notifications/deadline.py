"""A limit on a whole exchange. A socket's own timeout is for each read, so a reply that trickles never meets it."""

import socket
import threading
from contextlib import suppress


class Deadline:
    """Hangs up when time runs out. Give it the socket before TLS wraps it, and close it afterward."""

    def __init__(self, connection: socket.socket, seconds: float) -> None:
        self.has_passed = False
        self._line = connection.dup()  # TLS takes the original's descriptor away
        connection.settimeout(None)
        self._start(seconds)

    def restart(self, seconds: float) -> None:
        self._stop()
        self._start(seconds)

    def close(self) -> None:
        self._stop()
        self._line.close()

    def _start(self, seconds: float) -> None:
        self.seconds = seconds
        self._timer = threading.Timer(seconds, self._hang_up)
        self._timer.start()

    def _stop(self) -> None:
        self._timer.cancel()
        self._timer.join()

    def _hang_up(self) -> None:
        self.has_passed = True
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)
