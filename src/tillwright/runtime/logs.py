"""One JSON line for each log entry, through the standard `tillwright` logger, so a host's setup applies."""

import logging
from typing import Any

import msgspec
import structlog
from structlog.typing import EventDict


def _as_json(_logger: Any, _level: str, entry: EventDict) -> str:
    return msgspec.json.encode(entry, enc_hook=str).decode()


log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("tillwright"),
    wrapper_class=structlog.stdlib.BoundLogger,
    cache_logger_on_first_use=True,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,  # no local variables, which may hold secrets
        _as_json,
    ],
)
