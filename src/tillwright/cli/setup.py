"""Making a shop, and letting people and programs into it."""

from typing import Any

import click

from tillwright.cli.opening import open_shop
from tillwright.errors import SetupError


@click.command()
@click.option("--currency", required=True, help="ISO 4217 code, such as GBP.")
@click.option("--country", required=True, help="Two-letter code of where the shop is, such as GB.")
@click.option("--name", default="My shop", help="Shown to shoppers.")
@click.option("--sandbox", is_flag=True, help="Take pretend payments. Fixed for the database's life.")
def init(currency: str, country: str, name: str, sandbox: bool) -> None:
    """Create an empty shop."""
    from tillwright.shop import Shop

    try:
        with Shop.create(currency=currency, country=country, name=name, sandbox=sandbox) as shop:
            made = shop.profile.get()
    except SetupError as error:
        if error.code != "shop_exists":
            raise
        advice = "For another, set TILLWRIGHT_DATABASE_URL to a new place, such as sqlite:///shop.db."
        raise click.ClickException(f"{error.message} {advice}") from error
    click.echo(f"Created a {'sandbox' if sandbox else 'live'} shop in {made.country}, selling in {made.currency}.")
    custom = "include tax" if made.prices_include_tax else "exclude tax, which is added at checkout"
    click.echo(f"Prices {custom}, as is the custom there. You can change that in the shop's settings.")
    click.echo(f"Invoices, reports and sales use the time zone {made.time_zone}. That is a setting too.")
    click.echo("Next: `tillwright staff add EMAIL`, then `tillwright serve`.")


@click.group()
def keys() -> None:
    """Manage admin API keys."""


@keys.command("create")
@click.argument("name")
@click.option(
    "--scope", type=click.Choice(["admin", "read", "metrics", "storefront"]), default="admin", show_default=True
)
def create_key(name: str, scope: Any) -> None:
    """Print a new key. It cannot be shown again."""
    click.echo(open_shop().keys.create(name, scope=scope).key)


@keys.command("list")
def list_keys() -> None:
    """List keys."""
    for key in open_shop().keys.list().items:
        click.echo(f"{key.id}  {key.scope:<10}  ...{key.ends_with}  {key.name}")


@keys.command("revoke")
@click.argument("key_id")
def revoke_key(key_id: str) -> None:
    """Stop a key working."""
    open_shop().keys.revoke(key_id)


@click.group()
def staff() -> None:
    """Manage who can sign in to the back office."""


@staff.command("add")
@click.argument("email")
@click.option("--role", type=click.Choice(["owner", "staff", "read_only"]), help="By default the first is the owner.")
@click.password_option(help="Asked for if left out.")
def add_member(email: str, role: Any, password: str) -> None:
    """Add a member of staff."""
    shop = open_shop()
    member = shop.staff.add(email, password, role=role or ("staff" if shop.staff.list() else "owner"))
    click.echo(f"{member.email} can now sign in at /admin, as {member.role}.")


@staff.command("password")
@click.argument("email")
@click.password_option(help="Asked for if left out.")
def set_password(email: str, password: str) -> None:
    """Set a member's password, and sign them out everywhere."""
    shop = open_shop()
    member = next((member for member in shop.staff.list() if member.email == email.strip().lower()), None)
    if member is None:
        raise click.ClickException(f"{email} is not on the staff.")
    shop.staff.set_password(member.id, password)


COMMANDS = (init, keys, staff)
