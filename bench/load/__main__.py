"""The load command."""

import argparse
import asyncio
import gc
import sys

from bench.load.host import Host
from bench.load.trials import HEADER, Trials
from bench.parts.servers import thalweg_server
from bench.parts.table import hardware
from thalweg.server.listening import allow_open_files

NAMES = ("pages", "light", "heavy", "landscapes", "largest", "soak")


async def run(trials: Trials, names: list[str]) -> bool:
    await trials.warm_up()
    # A collection in the clients would count against the server.
    gc.freeze()
    met = [await getattr(trials, name)() for name in names]
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.load", description="Start a server and load it.")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)} (default: the first three)")
    parser.add_argument("--seed", type=int, default=0, help="draws the scenes (default: %(default)s)")
    parser.add_argument("--students", type=int, default=200, help="the size of the class (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=30, help="the length of a trial (default: %(default)s)")
    parser.add_argument("--soak-seconds", type=float, default=600, help="the length of the soak (default: %(default)s)")
    parser.add_argument("--mixed", action="store_true", help="any four of 13 methods, with no rates given")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"there is no trial {unknown[0]}; the choices are {', '.join(NAMES)}")
    allow_open_files()
    print(f"Seed {options.seed}. {hardware()}\n\n{HEADER}", flush=True)
    with thalweg_server() as (port, pid):
        host = Host(pid, port)
        trials = Trials(host, options.seed, options.students, options.seconds, options.soak_seconds, options.mixed)
        return 0 if asyncio.run(run(trials, options.names or list(NAMES[:3]))) else 1


if __name__ == "__main__":
    sys.exit(main())
