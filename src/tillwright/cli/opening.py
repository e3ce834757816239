import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tillwright.errors import SetupError

if TYPE_CHECKING:
    from tillwright.shop import Options, Shop

pricing_option = click.option(
    "--pricing", metavar="MODULE", help="A module with your own `stages`, `tax_provider` or `providers`."
)


def open_shop(pricing: str | None = None) -> "Shop":
    """The configured shop, closed again when the command ends."""
    from tillwright.shop import Shop

    return click.get_current_context().with_resource(Shop.open(**pricing_options(pricing))).acting_as("command line")


def upgrade_database() -> None:
    from tillwright.runtime.db import Database, migrate
    from tillwright.runtime.settings import Settings

    with closing(Database(Settings.from_env().database_url)) as db:
        migrate.migrate(db, click.echo)
    click.echo(f"The database is at format {migrate.FORMAT}.")


def pricing_options(module_name: str | None) -> "Options":
    """The `stages`, `tax_provider` and `providers` of the module that `--pricing` names."""
    options: Options = {}
    if module_name is None:
        return options
    if module_name.endswith(".py") or not all(part.isidentifier() for part in module_name.split(".")):
        raise SetupError("--pricing takes a module's name, such as my_pricing for my_pricing.py.")
    sys.path.append(str(Path.cwd()))
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise SetupError(f"Cannot import {module_name}: {error}") from error
    if hasattr(module, "stages"):
        options["stages"] = module.stages
    if hasattr(module, "tax_provider"):
        options["tax_provider"] = module.tax_provider
    if hasattr(module, "providers"):
        options["providers"] = module.providers
    if not options:
        raise SetupError(f"{module_name} defines none of `stages`, `tax_provider` and `providers`.")
    return options
