"""Running totals of trials, so that no page has to count them.

Each trial records in `counted` how much of it the totals hold, and an index has just those that are behind.
So nothing depends on the order in which trials commit, or on how late a verification comes. Only what never
changes afterwards is counted, so erasing a player takes away exactly what was added.

| Measure   | Key                       | Counts                                             |
|-----------|---------------------------|----------------------------------------------------|
| trials    |                           | all, also those abandoned before an answer         |
| section   | section id                | the same                                           |
| plays     | day, space, song id       | the same, and two for each prediction              |
| offered   | section id                | predictions that offered it                        |
| reached   | trial_index               | the same, up to `LAST_PLACE`                       |
| recent    | Unix time of its 10 s     | the same, for an hour                              |
| condition | condition                 | answered ones                                      |
| response  | yes, no or timeout        | answers in ordinary trials                         |
| time      | yes or no, space, bin     | the same, in bins of `BIN_S`                       |
| hearing   | section id                | the same, first hearings only                      |
| verified  | True or False             | verifications in ordinary trials                   |
"""

import datetime
import itertools
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Substr
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from hooked.game.models import UNCOUNTED, Player, Prediction, Trial
from hooked.research.models import Total

type Changes = Counter[tuple[str, int, bool, str]]  # by measure, experiment, simulated and key

BIN_S = 0.5
LAST_PLACE = 200
RECENT_STEP_S = 10
RECENT_S = 3600
# On SQLite play waits while a batch is written.
BATCH_TRIALS = 500
NOTHING, RECOGNITION, VERIFICATION = 0, 1, 2

_FIELDS = (
    "id experiment_id player__simulated section_id section__song_id condition task trial_index exposure "
    "response rt_s verified answered_at counted"
)
_PREDICTION_FIELDS = (
    "id player__experiment_id player__simulated section_a_id section_b_id chosen__song_id answered_at counted"
)


def update_totals(batch_trials: int = BATCH_TRIALS) -> bool:
    """Count a batch of what is new, and say if more is waiting. Any number of workers may do this at once."""
    return _count_trials(batch_trials) | _count_predictions(batch_trials)


def _is_empty(waiting: QuerySet[Any]) -> bool:
    """`exists` drops the order, and PostgreSQL may then search the whole table instead of the index."""
    return waiting.values_list("pk").first() is None


def _count_predictions(most: int) -> bool:
    waiting = Prediction.objects.filter(counted=False).order_by("pk")
    if _is_empty(waiting):
        return False
    with transaction.atomic():
        predictions = list(_locked(waiting, _PREDICTION_FIELDS, skip_locked=True)[:most])
        waiting.filter(pk__in=[each.id for each in predictions]).update(counted=True)
        _apply(_offers(predictions))
    return len(predictions) == most


def _count_trials(batch_trials: int) -> bool:
    waiting = Trial.objects.filter(UNCOUNTED).order_by("pk")
    if _is_empty(waiting):
        return False
    # SQLite has no locks on rows, and its one lock stops all play. So there, only the writing takes it.
    with transaction.atomic() if connection.features.has_select_for_update else nullcontext():
        trials = list(_locked(waiting, _FIELDS, skip_locked=True)[:batch_trials])
        changes: Changes = Counter()
        moved: dict[tuple[int, int], list[int]] = {}
        for trial in trials:
            stage = RECOGNITION if trial.verified is None else VERIFICATION
            changes.update(_counts(trial, trial.counted, stage))
            moved.setdefault((trial.counted, stage), []).append(trial.id)
        with transaction.atomic():
            if sum(_mark(ids, *stages) for stages, ids in moved.items()) < len(trials):
                transaction.set_rollback(True)  # Some were counted or erased meanwhile.
                return True
            _apply(changes)
    Total.objects.filter(measure="recent", key__lt=str(int(time.time()) - RECENT_S)).delete()
    return len(trials) == batch_trials


@receiver(pre_delete, sender=Player)
def _take_away(instance: Player, **_: Any) -> None:
    """This runs in the erasing transaction, whose locks keep a worker from counting the trials meanwhile."""
    changes: Changes = Counter()
    for trial in _locked(Trial.objects.filter(player=instance), _FIELDS):
        changes.subtract(_counts(trial, NOTHING, trial.counted))
    predictions = _locked(Prediction.objects.filter(player=instance), _PREDICTION_FIELDS)
    changes.subtract(_offers(each for each in predictions if each.counted))
    _apply(changes)


def _locked(rows: QuerySet[Any], fields: str, *, skip_locked: bool = False) -> QuerySet[Any, Any]:
    return rows.select_for_update(of=["self"], skip_locked=skip_locked).values_list(
        *fields.split(), named=True
    )


def _offers(predictions: Iterable[Any]) -> Changes:
    changes: Changes = Counter()
    for each in predictions:
        whose = each.player__experiment_id, each.player__simulated
        for section_id in (each.section_a_id, each.section_b_id):
            changes["offered", *whose, str(section_id)] += 1
            changes["plays", *whose, f"{each.answered_at.date()} {each.chosen__song_id}"] += 1
    return changes


def _counts(trial: Any, held: int, wanted: int) -> Iterator[tuple[str, int, bool, str]]:
    """The totals to which a trial adds one, in going from the stage `held` to the stage `wanted`."""
    keys: dict[str, object] = {}
    ordinary = trial.response and trial.task == Trial.Task.RECOGNITION
    if held < RECOGNITION <= wanted:
        keys = {
            "trials": "",
            "section": trial.section_id,
            "plays": f"{trial.answered_at.date()} {trial.section__song_id}",
        }
        if trial.trial_index <= LAST_PLACE:
            keys["reached"] = trial.trial_index
        if (moment := int(trial.answered_at.timestamp())) > time.time() - RECENT_S:
            keys["recent"] = moment - moment % RECENT_STEP_S
        if trial.response:
            keys["condition"] = trial.condition
        if ordinary:
            keys["response"] = trial.response
            if trial.response != Trial.Response.TIMEOUT:
                keys["time"] = f"{trial.response} {int(trial.rt_s / BIN_S)}"
            if trial.exposure == 1:
                keys["hearing"] = trial.section_id
    if ordinary and held < VERIFICATION <= wanted:
        keys["verified"] = trial.verified
    return (
        (measure, trial.experiment_id, trial.player__simulated, str(key)) for measure, key in keys.items()
    )


def _mark(ids: list[int], held: int, wanted: int) -> int:
    with connection.cursor() as cursor:
        listed = ", ".join(map(str, ids))
        cursor.execute(
            f"UPDATE game_trial SET counted = %s WHERE counted = %s AND id IN ({listed})", [wanted, held]
        )
        return int(cursor.rowcount)


def _apply(changes: Changes) -> None:
    """In the order of their keys, so that two transactions never each wait for the other."""
    rows = [(*key, n) for key, n in sorted(changes.items())]
    with connection.cursor() as cursor:
        for batch in itertools.batched(rows, 1000, strict=False):
            cursor.execute(
                "INSERT INTO research_total (measure, experiment_id, simulated, key, n) "
                f"VALUES {', '.join(['(%s, %s, %s, %s, %s)'] * len(batch))} "
                "ON CONFLICT (measure, experiment_id, simulated, key) "
                "DO UPDATE SET n = research_total.n + excluded.n",
                [value for row in batch for value in row],
            )


def trials_per_experiment(*, simulated: bool = False) -> dict[int, int]:
    return dict(Total.objects.filter(measure="trials", simulated=simulated).values_list("experiment", "n"))


def trials_per_section(section_ids: Collection[int]) -> dict[int, int]:
    """People's trials, in all experiments."""
    totals = Total.objects.filter(measure="section", simulated=False, key__in=[str(pk) for pk in section_ids])
    return {int(key): n for key, n in totals.values_list("key").annotate(Sum("n")) if n}


def plays_per_song(first_day: datetime.date, last_day: datetime.date) -> dict[int, int]:
    """Excerpts played to people on those days (UTC), in all experiments. A prediction plays two."""
    totals = Total.objects.filter(measure="plays", simulated=False).alias(day=Substr("key", 1, 10))
    totals = totals.filter(day__gte=first_day.isoformat(), day__lte=last_day.isoformat())
    return {int(song): n for song, n in totals.values_list(Substr("key", 12)).annotate(Sum("n")) if n}
