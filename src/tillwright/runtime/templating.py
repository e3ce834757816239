"""Jinja for pages, emails and documents. A shop overrides any template from its own folder."""

from pathlib import Path

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    select_autoescape,
)

from tillwright.errors import SetupError
from tillwright.runtime.settings import Settings
from tillwright.values.money import format_money


def environment(settings: Settings, package: str) -> Environment:
    """Templates from `package`'s `templates` folder. For `tillwright.web.storefront`, overrides go in `storefront/`."""
    own = PackageLoader(package)
    loaders: list[BaseLoader] = [own, PrefixLoader({"default": own})]  # so that an override can extend its original
    if settings.templates:
        if not Path(settings.templates).is_dir():
            raise SetupError(f"TILLWRIGHT_TEMPLATES is not a folder: {settings.templates}")
        loaders.insert(0, FileSystemLoader(Path(settings.templates, package.rpartition(".")[2])))
    jinja = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=select_autoescape(disabled_extensions=("txt",), default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=bool(settings.templates),
    )
    jinja.filters["money"] = format_money
    return jinja
