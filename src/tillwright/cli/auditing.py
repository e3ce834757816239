"""Proving the shop's promises."""

from collections import Counter

import click

from tillwright.cli.opening import open_shop


@click.command()
def audit() -> None:
    """Check stock, coupons, gift cards, orders and money against each other, even while serving.

    Exits with 0 if every promise holds. Otherwise names each record at fault, and exits with 1.
    """
    from tillwright.audit.run import find_faults

    checked: Counter[str] = Counter()
    faults = 0
    for fault in find_faults(open_shop().ctx, checked):
        faults += 1
        click.echo(f"{fault.record}: {fault.message} [{fault.promise}]")
    click.echo("Checked " + ", ".join(f"{kind}: {count:,}" for kind, count in checked.items()) + ".")
    if faults:
        raise click.ClickException(f"Faults found: {faults:,}.")
    click.echo("Every promise holds.")


COMMANDS = (audit,)
