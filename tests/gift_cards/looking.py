"""Ways to see what the shop sent, and what it kept."""

import re

from sqlalchemy import select

from tillwright.runtime.db.schema import metadata

CODE = re.compile(r"(?:[A-Z2-9]{4}-){4}[A-Z2-9]{4}")


def emailed_codes(shop, to):
    """Oldest first."""
    shop.jobs.run_due()
    return [found[0] for mail in shop.mail.list().items[::-1] if mail.to == to and (found := CODE.search(mail.text))]


def everything_stored(shop):
    with shop.ctx.read() as tx:
        return repr([tx.all(select(table)) for table in metadata.tables.values()])


def is_stored(shop, code):
    return code.replace("-", "").upper() in everything_stored(shop).replace("-", "").upper()
