"""Looking after a running shop."""

from datetime import timedelta
from pathlib import Path

import click

from tillwright.cli.opening import open_shop, pricing_option, upgrade_database


@click.command()
@click.option("--days", type=click.IntRange(1, 3650), default=30, show_default=True, help="How far back to read.")
@pricing_option
def reconcile(days: int, pricing: str | None) -> None:
    """Compare the shop with its payment providers' records, and record what it missed."""
    from tillwright.payments import registry

    shop = open_shop(pricing)
    if not registry.with_pages(shop.ctx):
        raise click.ClickException("No payment provider is set up, so there is nothing to compare with.")
    result = shop.jobs.reconcile(shop.ctx.clock() - timedelta(days=days))
    click.echo(f"Examined {result.examined} records.")
    if result.failed:
        raise click.ClickException(f"{result.failed} could not be reconciled.")


@click.command()
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
def backup(target: Path) -> None:
    """Copy a SQLite shop to a new file, even while it is serving."""
    open_shop().back_up(target)
    click.echo(f"Backed up to {target}.")


@click.command()
@click.argument("order")
def explain(order: str) -> None:
    """Show why an order's total is what it is, and where its money went."""
    click.echo(open_shop().orders.explain(order), nl=False)


@click.command()
def migrate() -> None:
    """Bring the database up to this version's format. Stop every server and worker first."""
    upgrade_database()


COMMANDS = (reconcile, backup, explain, migrate)
