"""A process for heavy work. It obeys orders from its standard input, and ends when that closes."""

import gc
import os
import pickle
import signal
import sys

from thalweg.server.jobs import Jobs
from thalweg.server.warming import warm_up

HEADER_BYTES = 8
NICENESS = 10


def framed(value: object) -> bytes:
    body = pickle.dumps(value)
    return len(body).to_bytes(HEADER_BYTES) + body


def main() -> None:
    # Ctrl+C reaches every process in the terminal, and the server decides what happens then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    orders, answers = sys.stdin.buffer, os.dup(1)
    os.dup2(2, 1)
    warm_up()
    gc.freeze()
    jobs = Jobs()
    try:
        with os.fdopen(answers, "wb") as output:
            while header := orders.read(HEADER_BYTES):
                output.write(framed(jobs.obey(pickle.loads(orders.read(int.from_bytes(header))))))
                output.flush()
    except BrokenPipeError:
        pass  # The server was killed in the middle of a slice.


if __name__ == "__main__":
    main()
