"""Commands that run until they are stopped."""

import signal
import threading

import click

from tillwright.cli.opening import open_shop, pricing_option

CLIENT_TIMEOUT_SECONDS = 65  # longer than the idle limit of common load balancers


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 64), default=1, help="Processes. More than one needs PostgreSQL.")
@click.option("--no-jobs", is_flag=True, help="Leave background work to `tillwright worker`.")
@click.option(
    "--client-timeout",
    type=click.IntRange(1, 3600),
    default=CLIENT_TIMEOUT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a client may keep its connection waiting.",
)
@pricing_option
def serve(host: str, port: int, workers: int, no_jobs: bool, client_timeout: int, pricing: str | None) -> None:
    """Serve the API and pages, and run background jobs."""
    from tillwright.cli import server

    listener = server.listen(host, port)
    greeting = f"Serving at {server.address(listener)}"
    server.serve(
        listener, workers=workers, jobs=not no_jobs, client_timeout=client_timeout, pricing=pricing, greeting=greeting
    )


@click.command()
@pricing_option
def worker(pricing: str | None) -> None:
    """Run background jobs without serving."""
    from tillwright.cli.server import set_up_logging

    shop = open_shop(pricing).acting_as(None)
    set_up_logging(shop.ctx.settings)
    with shop.jobs.running():
        _wait_for_signal()


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True)
@click.option("--webhook-url", help="Where your app takes Stripe's events.")
@click.option("--paypal-webhook-url", help="Where it takes PayPal's, if not at /webhooks/paypal beside those.")
def sandbox(port: int, webhook_url: str | None, paypal_webhook_url: str | None) -> None:
    """Run only the local Stripe and PayPal, for a sandbox shop used as a library."""
    from tillwright import profile
    from tillwright.cli.local_stripe import local_stripe

    shop = open_shop()
    if not shop.profile.get().sandbox:
        raise click.ClickException("This is a live shop, which never uses the sandbox.")
    with local_stripe(shop, webhook_url=webhook_url, port=port) as (running, url):
        running.paypal_webhook_url = paypal_webhook_url
        profile.announce_sandbox(shop.ctx, url)
        click.echo(f"The sandbox is at {url}")
        _wait_for_signal()


def _wait_for_signal() -> None:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    stop.wait()


COMMANDS = (serve, worker, sandbox)
