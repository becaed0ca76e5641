"""The benchmark command."""

import argparse
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import bench
from bench.parts.table import HEADER, hardware


def main() -> int:
    known = [module.name for module in iter_modules(bench.__path__) if not (module.ispkg or module.name[0] == "_")]
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure Thalweg beside its peers.")
    parser.add_argument("--seed", type=int, default=0, help="draws the inputs (default: %(default)s)")
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(known)}")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no comparison {unknown[0]}; the choices are {', '.join(known)}")
    # Set before NumPy loads. Idle BLAS threads spin, and that would count as CPU time.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"Seed {options.seed}. {hardware()}\n\n{HEADER}")
    complete = True
    for name in options.names or known:
        try:
            for row in import_module(f"bench.{name}").measure(options.seed):
                print(row.markdown(), flush=True)
        except ModuleNotFoundError as error:
            print(f"Skipped {name}, which needs {error.name}: pip install -r bench/requirements.txt", file=sys.stderr)
            complete = False
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
