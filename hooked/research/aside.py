"""Making a large download in a process of its own, at low priority.

On a thread of a web process it would take turns with the answers at the interpreter's lock, and triple their
wait.
"""

import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import django
from django.db import connection

NICENESS = 10
# Beyond this share of a core, the web process is busy with players. Each further tenth costs a chunk 30 ms.
QUIET_SHARE, PAUSE_S = 0.15, 0.3
_CHUNK_BYTES = 1 << 17

logger = logging.getLogger("hooked.research.aside")


def made_aside(make: Callable[[], Iterator[bytes]]) -> Iterator[bytes]:
    """What the picklable `make` yields. The process ends when this iterator is closed."""
    pipe = subprocess.PIPE
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, pipesize=_CHUNK_BYTES) as process:
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                pickle.dump(make, process.stdin)
            chunks = iter(partial(process.stdout.read, _CHUNK_BYTES), b"")
            yield from giving_way(chunks) if connection.vendor == "postgresql" else chunks
            if process.wait():  # The download breaks off, so a part cannot pass for the whole.
                raise subprocess.CalledProcessError(process.returncode, command)
        finally:
            process.kill()


def giving_way(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """PostgreSQL does its half of an export at full priority, so that is held back while people play.

    SQLite's is not: its log would grow for as much longer.
    """
    since_s, cpu_s, pause_s = time.monotonic(), time.process_time(), 0.0
    for chunk in chunks:
        yield chunk
        time.sleep(pause_s)
        if (span_s := time.monotonic() - since_s) > 0.5:
            pause_s = PAUSE_S * max((time.process_time() - cpu_s) / span_s - QUIET_SHARE, 0)
            since_s, cpu_s = time.monotonic(), time.process_time()


def main() -> None:
    os.nice(NICENESS)
    django.setup()
    try:
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", _CHUNK_BYTES, closefd=False) as out:
            out.writelines(pickle.load(sys.stdin.buffer)())
    except Exception:
        logger.exception("An export failed")
        sys.exit(1)


if __name__ == "__main__":
    main()
