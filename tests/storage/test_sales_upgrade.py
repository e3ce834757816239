"""Daily sales as format 0001 stored them."""

from contextlib import closing

from alembic import command

from tillwright import Settings, Shop
from tillwright.runtime.db import Database
from tillwright.runtime.db.migrate import alembic_config, migrate


def test_a_sum_that_sqlite_had_turned_into_a_float_can_be_read(tmp_path, clock):
    url = f"sqlite:///{tmp_path}/shop.db"
    with closing(Database(url)) as db:
        with db.engine.connect() as connection:
            command.upgrade(alembic_config(connection), "0001")
            row = f"'{clock().date()}', 'GBP', 9300, 9000000000000000000 + 300000000000000000, 9000000000000000001"
            connection.exec_driver_sql(f"INSERT INTO daily_sales VALUES ({row})")
        migrate(db)
    with Shop.create(url, currency="GBP", country="GB", settings=Settings(), clock=clock) as shop:
        shop.profile.update({"time_zone": "UTC"})
        (today,) = shop.reports.sales(days=1)["GBP"]
    assert (today.orders, today.ordered, today.credited) == (9300, 93 * 10**17, 9 * 10**18 + 1)
