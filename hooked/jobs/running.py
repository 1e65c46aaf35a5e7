"""The life of a job. Every change is a conditional UPDATE, so workers on any number of hosts may race.

A job's count of attempts is its fencing token: once a job has been handed to another worker, the writes of
the earlier one match no row.
"""

import datetime
import logging
from collections.abc import Callable
from contextvars import ContextVar
from time import monotonic

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.files.errors import InputError
from analysis.files.progress import listening
from hooked.jobs.models import Job, JobQuerySet

SILENCE_OF_THE_DEAD = datetime.timedelta(seconds=20)
MAX_ATTEMPTS = 3
SECONDS_BETWEEN_REPORTS = 0.5

logger = logging.getLogger(__name__)
_afterwards: ContextVar[list[Callable[[], object]]] = ContextVar("afterwards")


def claim() -> Job | None:
    """Take the oldest waiting job. Jobs of one kind run in turn, and different kinds side by side."""
    busy = Job.objects.filter(state=Job.State.RUNNING).values("function")
    free = Job.objects.filter(state=Job.State.WAITING).exclude(function__in=busy)
    for job in free.order_by("pk")[:5]:
        job.attempts += 1
        if free.filter(pk=job.pk, attempts=job.attempts - 1).update(
            state=Job.State.RUNNING, attempts=job.attempts, heartbeat_at=timezone.now()
        ):
            return job
    return None


def held(job_id: int, attempt: int) -> JobQuerySet:
    """The job, if this attempt still holds it."""
    return Job.objects.filter(pk=job_id, attempts=attempt, state=Job.State.RUNNING)


def finished(job_id: int, attempt: int) -> JobQuerySet:
    """The job, if this attempt has ended it."""
    return Job.objects.filter(pk=job_id, attempts=attempt, finished_at__isnull=False)


def afterwards(step: Callable[[], object]) -> None:
    """Do this once the running job's outcome is stored. Until then, it may have to run again."""
    _afterwards.get().append(step)


def run(job_id: int, attempt: int) -> None:
    """Call a claimed job's function, and store its progress and outcome."""
    mine = held(job_id, attempt)
    if not (job := mine.first()):
        return
    reported_at = 0.0
    steps: list[Callable[[], object]] = []
    _afterwards.set(steps)

    def report(label: str, done: int, total: int | None) -> None:
        nonlocal reported_at
        if done in (0, total) or monotonic() - reported_at > SECONDS_BETWEEN_REPORTS:
            mine.update(step=label[:200], done=done, total=total)
            reported_at = monotonic()

    try:
        with listening(report):
            result = import_string(job.function)(**job.arguments)
        mine.update(state=Job.State.DONE, result=result, finished_at=timezone.now())
    except InputError as error:
        _fail(mine, str(error))
    except InterfaceError, OperationalError:
        raise  # The job's process ends, and its worker queues it again once the database is back.
    except OSError as error:
        _fail(mine, f"The server could not read or write a file: {error}")
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        _fail(
            mine, f"A fault in Hooked stopped this job ({type(error).__name__}). The server's log has more."
        )
    if finished(job_id, attempt).exists():  # Otherwise another attempt has the job now.
        for step in steps:
            step()


def release(jobs: JobQuerySet) -> None:
    """Queue jobs whose process died again, unless they have brought down several."""
    _fail(
        jobs.filter(attempts__gte=MAX_ATTEMPTS + F("restarts")),
        f"Its process died {MAX_ATTEMPTS} times. Memory may have run out, or the database been away.",
    )
    jobs.update(state=Job.State.WAITING)


def release_abandoned() -> None:
    last_sign = timezone.now() - SILENCE_OF_THE_DEAD
    abandoned = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=last_sign)
    # Reading first keeps an idle worker off SQLite's one write lock.
    if abandoned.exists():
        release(abandoned)


def run_waiting() -> None:
    """Run every waiting job in this process, without a heartbeat."""
    while job := claim():
        run(job.pk, job.attempts)


def _fail(jobs: JobQuerySet, error: str) -> None:
    jobs.update(state=Job.State.FAILED, error=error, finished_at=timezone.now())
