import json
import logging

import pytest


@pytest.fixture
def logged(caplog):
    """Gives the log entries so far that have these fields."""
    caplog.set_level(logging.INFO, "tillwright")

    def entries(**fields):
        every = [json.loads(record.getMessage()) for record in caplog.records if record.name == "tillwright"]
        return [entry for entry in every if fields.items() <= entry.items()]

    return entries
