"""Each command, from the start of its process to its end, or until it is ready if it runs on."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

import click
from click.testing import CliRunner

from benchmarks.buying import new_key
from benchmarks.errors import BenchmarkError
from benchmarks.tillwright.command_line import TILLWRIGHT, CommandLine
from benchmarks.wide.cases import LIMIT_SECONDS, Call, Case, TookTooLong, require_all
from benchmarks.wide.stage import Stage
from tillwright.cli import main

Words = Callable[[Stage], tuple[object, ...]]


def _one_day(stage: Stage) -> tuple[object, ...]:
    return "--since", stage.past_day, "--until", stage.past_day


# The words that are shown, and those that follow them.
_ENDING: dict[str, Words] = {
    "--help": lambda s: (),
    "init": lambda s: ("--currency", "GBP", "--country", "GB"),
    "migrate": lambda s: (),
    "keys create": lambda s: ("wide",),
    "keys list": lambda s: (),
    "keys revoke": lambda s: (s.shop.keys.create("wide").id,),
    "staff add": lambda s: (s.email(), "--role", "read_only", "--password", new_key()),
    "staff password": lambda s: (s.shop.staff.add(s.email(), new_key()).email, "--password", new_key()),
    "reconcile --days 1": lambda s: (),
    "backup": lambda s: (s.folder / f"{new_key()}.db",),
    "explain": lambda s: (s.an_order,),
    "audit": lambda s: (),
    "import stock --dry-run": lambda s: (s.stock_sheet(),),
    **{f"export {kind}": lambda s: () for kind in ("products", "stock", "customers", "gift-cards")},
    **{f"export {kind} (one day)": _one_day for kind in ("orders", "edits", "payments", "tax", "gift-card-ledger")},
    "tax-class reduced": lambda s: ("--sku", s.sku()),
    "privacy export": lambda s: (s.a_customer.email,),
    "privacy erase --yes": lambda s: (s.customer().email,),
}
# Each of these takes over as the shop's sandbox, so they come last.
_RUNNING_ON = ("serve", "demo", "sandbox")
_UNTIMED = ("worker",)  # never says that it is ready; its work is in the rows for jobs


def cases(*, sqlite: bool) -> Iterator[Case]:
    names = [
        f"{name} {part}".strip()
        for name, command in main.commands.items()
        for part in (command.commands if isinstance(command, click.Group) else [""])
    ]
    labels = [label.split() for label in (*_ENDING, *_RUNNING_ON, *_UNTIMED)]
    require_all("commands", names, (" ".join(words[:count]) for words in labels for count in (1, 2)))
    for label in _ENDING:
        if label != "backup" or sqlite:
            run, watch = partial(_in_a_process, label), partial(_in_this_process, label)
            yield Case("Command", f"`{label}`", run, watched=watch, warm_up=False)
    for name in _RUNNING_ON:
        yield Case("Command", f"`{name}`, until it prints its address", partial(_start, name), warm_up=False)


def _invocation(label: str, stage: Stage) -> tuple[list[str], dict[str, str]]:
    url = f"sqlite:///{stage.folder}/{new_key()}.db" if label == "init" else stage.url
    words = [*label.partition(" (")[0].split(), *map(str, _ENDING[label](stage))]
    return words, CommandLine(url, stage.folder)._environment()


def _in_a_process(label: str, stage: Stage) -> Call:
    words, env = _invocation(label, stage)

    def run() -> None:
        try:
            done = subprocess.run(
                [*TILLWRIGHT, *words], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=LIMIT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise TookTooLong from None
        if done.returncode:
            raise BenchmarkError(f"tillwright {label} failed: {done.stderr.decode()[-1000:]}")

    return run


def _in_this_process(label: str, stage: Stage) -> Call:
    if label in ("backup", "init"):  # neither runs statements on this shop
        return lambda: None
    words, env = _invocation(label, stage)
    return partial(CliRunner().invoke, main, words, env=dict.fromkeys(os.environ) | env, catch_exceptions=False)


def _start(name: str, stage: Stage) -> Call:
    command, env = [*TILLWRIGHT, name, "--port", "0"], CommandLine(stage.url, stage.folder)._environment()

    def start() -> None:
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
            printed = process.stdout and process.stdout.readline()
            process.kill()
        if not printed:
            raise BenchmarkError(f"tillwright {name} did not start.")

    return start
