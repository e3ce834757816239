"""Where a sandbox shop's adapters find their stand-ins."""

from tillwright import profile
from tillwright.errors import ProviderUnavailable
from tillwright.runtime.context import Context


def find(ctx: Context) -> str:
    if ctx.settings.sandbox_url:
        return ctx.settings.sandbox_url
    with ctx.read() as tx:
        if announced := profile.sandbox_url(tx):
            return announced
    raise ProviderUnavailable("The sandbox is not running. Start `tillwright serve` or `tillwright sandbox`.")
