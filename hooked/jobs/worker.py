"""`python -m hooked.jobs.worker`: runs each job in a process of its own, and keeps its heartbeat.

The heartbeat comes from here because a job may hold the interpreter's lock for long. A job's process ends
when its worker does, so a silent heartbeat always means that nobody is at work on the job.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import timedelta

import django
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import F
from django.utils import timezone

lazy from hooked.jobs.models import Job
lazy from hooked.jobs.running import claim, finished, held, release, release_abandoned, run, run_waiting

__all__ = ["run_waiting", "work"]

POLL_S = 0.5
TIME_TO_TIDY = timedelta(minutes=5)  # for what a job does `afterwards`
NICENESS = 5  # Players come first.

type Processes = dict[tuple[int, int], subprocess.Popen[bytes]]  # by job and attempt

logger = logging.getLogger(__name__)


def work(stop: threading.Event) -> None:
    """Run jobs until `stop` is set, then hand the unfinished ones back."""
    processes: Processes = {}
    try:
        while not stop.wait(POLL_S):
            try:
                _tend(processes)
                release_abandoned()
                if job := claim():
                    processes[job.pk, job.attempts] = _start(job.pk, job.attempts)
            except DatabaseError as error:
                logger.warning("The worker will try the database again: %s", error)
                connection.close()
    finally:
        for process in processes.values():
            _end(process)
    for attempt in processes:
        held(*attempt).update(state=Job.State.WAITING, restarts=F("restarts") + 1)


def _start(job_id: int, attempt: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "hooked.jobs.worker", str(job_id), str(attempt)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)


def _tend(processes: Processes) -> None:
    for attempt, process in list(processes.items()):
        now = timezone.now()
        tidying = finished(*attempt).filter(finished_at__gt=now - TIME_TO_TIDY)
        if process.poll() is not None or not (held(*attempt).update(heartbeat_at=now) or tidying.exists()):
            _end(process)
            release(held(*attempt))
            del processes[attempt]


def _end(process: subprocess.Popen[bytes]) -> None:
    """End a job's process and those that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def _die_with_worker() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns when the worker's end of the pipe closes.
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hooked.settings")
    django.setup()
    if len(sys.argv) == 3:
        os.nice(NICENESS)
        threading.Thread(target=_die_with_worker, daemon=True).start()
        run(int(sys.argv[1]), int(sys.argv[2]))
    else:
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        work(stop)


if __name__ == "__main__":
    main()
