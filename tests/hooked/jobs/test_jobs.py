import os
import signal
import subprocess
import sys
import time
from urllib.parse import quote

import psutil
import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from hooked.jobs import worker
from hooked.jobs.models import Job, enqueue
from hooked.jobs.running import SILENCE_OF_THE_DEAD, claim, release_abandoned, run, run_waiting
from tests.hooked.jobs import chores

pytestmark = pytest.mark.django_db


def let_the_heartbeat_lapse():
    Job.objects.update(heartbeat_at=timezone.now() - 2 * SILENCE_OF_THE_DEAD)


def test_a_job_keeps_its_progress_and_result():
    enqueue(chores.add, title="Sum", numbers=[1, 2, 3])
    run_waiting()
    assert Job.objects.values_list("state", "step", "done", "total", "result").get() == (
        "done",
        "Adding",
        3,
        3,
        6,
    )


@pytest.mark.parametrize(
    ("chore", "error"), [(chores.refuse, "a.csv, line 2: no good"), (chores.break_down, "(KeyError)")]
)
def test_a_failure_is_told_in_a_line(chore, error):
    enqueue(chore, title="Fail")
    run_waiting()
    assert Job.objects.get().state == "failed"
    assert error in Job.objects.get().error


def test_a_job_that_loses_the_database_is_tried_again():
    enqueue(chores.lose_the_database, title="Unlucky")
    with pytest.raises(OperationalError):
        run_waiting()
    let_the_heartbeat_lapse()
    release_abandoned()
    assert claim().attempts == 2


def test_jobs_of_one_kind_take_turns():
    first, _, other = (
        enqueue(chore, title="") for chore in (chores.refuse, chores.refuse, chores.break_down)
    )
    assert [claim(), claim(), claim()] == [first, other, None]


def test_only_a_silent_job_is_handed_on_and_its_first_worker_can_write_no_more():
    enqueue(chores.add, title="Sum", numbers=[1])
    first = claim()
    release_abandoned()
    assert claim() is None
    let_the_heartbeat_lapse()
    release_abandoned()
    assert claim().attempts == 2
    run(first.pk, first.attempts)
    assert Job.objects.get().state == "running"


def test_a_job_that_kills_every_worker_is_given_up():
    enqueue(chores.add, title="Sum", numbers=[1])
    while claim():
        let_the_heartbeat_lapse()
        release_abandoned()
    assert Job.objects.values_list("state", "attempts").get() == ("failed", 3)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start_worker():
    database = {name.lower(): quote(str(value), safe="") for name, value in connection.settings_dict.items()}
    url = f"sqlite:///{connection.settings_dict['NAME']}"
    if connection.vendor == "postgresql":
        url = "postgres://{user}:{password}@{host}:{port}/{name}".format(**database)
    return subprocess.Popen(
        [sys.executable, "-m", "hooked.jobs.worker"], env=os.environ | {"DATABASE_URL": url}
    )


@pytest.mark.django_db(transaction=True)
def test_a_job_survives_a_killed_worker(tmp_path):
    marker = tmp_path / "pid"
    enqueue(chores.hang_once, title="Hang", marker=str(marker))
    with start_worker() as worker:
        try:
            wait_for(lambda: marker.exists() and marker.read_text())
            beat = Job.objects.get().heartbeat_at
            wait_for(lambda: Job.objects.get().heartbeat_at > beat)
        finally:
            worker.send_signal(signal.SIGKILL)
    wait_for(lambda: has_ended(int(marker.read_text())))
    let_the_heartbeat_lapse()
    with start_worker() as worker:
        try:
            wait_for(lambda: Job.objects.get().finished)
        finally:
            worker.terminate()
    assert Job.objects.values_list("result", "attempts").get() == ("second time lucky", 2)


@pytest.mark.django_db
def test_a_job_that_has_just_ended_has_time_to_tidy_up():
    job = Job.objects.create(title="a", state=Job.State.DONE, attempts=1, finished_at=timezone.now())
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, process_group=0) as process:
        worker._tend(processes := {(job.pk, 1): process})
        assert process.poll() is None
        Job.objects.update(finished_at=timezone.now() - worker.TIME_TO_TIDY)
        worker._tend(processes)
        assert process.poll() == -9
