"""A process that computes for the server. It obeys orders from its standard input, and ends when that closes."""

import gc
import os
import pickle
import signal
import sys
import threading
import warnings
from contextlib import suppress
from queue import SimpleQueue

from PIL.Image import DecompressionBombWarning

from thalweg.server.jobs import Jobs
from thalweg.server.warming import warm_up

HEADER_BYTES = 8


def framed(value: object) -> bytes:
    body = pickle.dumps(value)
    return len(body).to_bytes(HEADER_BYTES) + body


def _listen(orders: SimpleQueue[bytes]) -> None:
    """In a thread, so that the server's end is noticed even in the middle of a long step."""
    with os.fdopen(os.dup(0), "rb") as source:
        while len(header := source.read(HEADER_BYTES)) == HEADER_BYTES:
            length = int.from_bytes(header)
            if len(body := source.read(length)) < length:
                break
            orders.put(body)
    os._exit(0)


def main(niceness: int) -> None:
    # Ctrl+C reaches every process in the terminal, and the server decides what happens then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    answers = os.dup(1)
    os.dup2(2, 1)
    # Such a picture is refused before it is unpacked.
    warnings.simplefilter("ignore", DecompressionBombWarning)
    warm_up()
    gc.freeze()
    jobs, orders = Jobs(), SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=[orders], daemon=True).start()
    with suppress(BrokenPipeError), os.fdopen(answers, "wb") as output:
        while True:
            output.write(framed(jobs.obey(pickle.loads(orders.get()))))
            output.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
