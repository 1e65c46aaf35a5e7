"""Each server process's snapshot of an experiment, so that dealing reads nothing from the database."""

import datetime
import threading
import time
from collections.abc import Iterable

from django.db import connection
from django.utils import timezone

from hooked.catalogue.models import Song
from hooked.experiments.conditions import Condition, conditions_of
from hooked.experiments.design import current_consent, current_version
from hooked.experiments.models import Experiment, Question
from hooked.experiments.parameters import Mode
from hooked.experiments.playable import excerpts_of
from hooked.experiments.questions import questions_of
from hooked.experiments.texts import Texts
from hooked.game.models import Knowledge
from hooked.game.rules.deck import Deck, Excerpt, SongFacts
from hooked.game.rules.setup import Setup
from hooked.game.rules.tastes import Tastes
from hooked.game.statements import execute

KNOWLEDGE_LIFETIME_S = 10
_LONGEST_WAIT_S = 0.5
DECADE = "decade:"
PLAYLIST = "playlist:"


class Table:
    """An experiment, laid out for play."""

    def __init__(self, experiment: Experiment) -> None:
        began = time.thread_time()
        self.experiment = experiment
        self.day = timezone.now().date()  # licences expire by the day
        self.texts = Texts(experiment)
        self.consent_version = current_consent(experiment)
        self.conditions = {condition.label: condition for condition in conditions_of(experiment)}
        self.questions: dict[str, list[Question]] = {}
        for question in questions_of(experiment):
            self.questions.setdefault(question.moment, []).append(question)

        choices = excerpts_of(experiment)
        dealt = [choice for choice in choices if not choice.why_not]
        self.songs = {choice.section.song_id: choice.section.song for choice in dealt}
        self.synthesised = any(song.synthesised for song in self.songs.values())
        endless = all(condition.rules.mode == Mode.ENDLESS for condition in self.conditions.values())
        facts = {
            song_id: SongFacts(
                song.popularity, _playlists(song) if endless and experiment.choose_playlist else ()
            )
            for song_id, song in self.songs.items()
        }
        excerpts = [
            Excerpt(c.section.pk, c.section.song_id, c.section.master_id, c.section.start_s, c.offsets_s)
            for c in dealt
        ]
        self.setup = Setup(
            version=current_version(experiment),
            deck=Deck(excerpts, facts),
            allowed_sections={c.section.pk for c in choices if c.section.song_id in self.songs},
            groups=_by_group(self.conditions.values()),
            block_length=experiment.block_length,
            questionnaire_after=experiment.questionnaire_after,
            moments=self.questions,
        )
        self.laying_s = time.thread_time() - began
        self._learned_through = 0
        self._learned_at = -float("inf")

    @property
    def is_open(self) -> bool:
        return self.experiment.status == Experiment.Status.OPEN

    def is_current(self, revision: int, day: datetime.date) -> bool:
        return self.experiment.revision == revision and self.day == day

    def keep_up(self) -> None:
        """Now and then, take over what `learning` has found."""
        if time.monotonic() - self._learned_at < KNOWLEDGE_LIFETIME_S:
            return
        self._learned_at = time.monotonic()
        news = Knowledge.objects.filter(
            pk=self.experiment.pk, through_trial__gt=self._learned_through
        ).first()
        if news:
            self._learned_through = news.through_trial
            self.setup.deck.learn(
                {int(key): count for key, count in news.section_answers.items()},
                {int(key): counts for key, counts in news.song_answers.items()},
                Tastes.from_bytes(bytes(news.tastes)) if news.tastes else None,
            )


_tables: dict[int, Table] = {}
_laying = threading.Lock()


def table_of(experiment_id: int, revision: int) -> Table:
    """The snapshot at that revision or a later one."""
    today = timezone.now().date()
    table = _tables.get(experiment_id)
    if table is None or not table.is_current(revision, today):
        table = _laid_anew(experiment_id, revision, today, table)
    table.keep_up()
    return table


def _laid_anew(experiment_id: int, revision: int, today: datetime.date, old: Table | None) -> Table:
    if old is None or not old.is_open or old.laying_s < _LONGEST_WAIT_S:
        _laying.acquire()
    elif not _laying.acquire(blocking=False):
        return old  # With many songs, one request does the work and the others play on meanwhile.
    try:
        table = _tables.get(experiment_id)
        if table is None or not table.is_current(revision, today):
            table = _tables[experiment_id] = Table(Experiment.objects.get(pk=experiment_id))
        return table
    finally:
        _laying.release()


def table_named(slug: str) -> Table | None:
    """Every newcomer needs this thrice, and building the query would cost more than running it."""
    with connection.cursor() as cursor:
        execute(cursor, "SELECT id, revision FROM experiments_experiment WHERE slug = %s", [slug])
        found = cursor.fetchone()
    return table_of(*found) if found else None


def _playlists(song: Song) -> tuple[str, ...]:
    decade = [f"{DECADE}{song.year // 10 * 10}"] if song.year else []
    return (*decade, PLAYLIST + song.playlist) if song.playlist else tuple(decade)


def _by_group(conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
    groups: dict[str, list[Condition]] = {}
    for condition in conditions:
        groups.setdefault(condition.group, []).append(condition)
    return groups
