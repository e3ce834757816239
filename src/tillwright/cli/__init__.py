"""The `tillwright` command. Commands import what they need when they run, so that `--help` is quick."""

from importlib import import_module
from typing import Any

import click

from tillwright import __version__
from tillwright.errors import Refusal

_MODULES = ("setup", "running", "operations", "demo", "auditing", "transferring")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(refusal.message) from refusal


@click.group(
    cls=_Commands,
    commands=[command for name in _MODULES for command in import_module(f"{__name__}.{name}").COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="tillwright")
def main() -> None:
    """A cart, checkout and order engine.

    Settings come from tillwright_* variables. TILLWRIGHT_DATABASE_URL is sqlite:///FILE (by default,
    tillwright.db here) or postgresql://...
    """
