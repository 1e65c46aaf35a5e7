"""Reading a game from the database and writing it back.

One statement reads everything. A write names the turn that was read, so of two requests at once only one
gets through, and the other starts again. The four statements of a trial are written out, because building
them with the ORM would cost more than everything else that a trial does.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from django.db import connections, transaction
from django.db.models import Field
from django.utils import timezone

from hooked.game.models import STEPS_PER_PLAYER, Player, Preview, Seat, Trial, step_key
from hooked.game.rules import moves
from hooked.game.rules.history import History
from hooked.game.rules.progress import Game, Progress, TrialStep
from hooked.game.statements import execute
from hooked.game.tables import Table, table_of

PREVIEW_PREFIX = "preview."
_TRIALS_KEPT_IN_A_PREVIEW = 4

_SEAT = """
    p.id, p.experiment_id, (SELECT revision FROM experiments_experiment WHERE id = p.experiment_id),
    p.nickname, p.turn, p.progress, p.history, p."condition", p.score, p.n_trials, p.flag
"""
_READ_PLAYER = f"""
    SELECT t.rt_s, t.flag, t.hidden, t.interrupted, {_SEAT} FROM game_player p
    LEFT JOIN game_trial t ON t.player_id = p.id AND t."key" = p.id * {STEPS_PER_PLAYER} + p.open_serial
    WHERE p.token_hash = %s
"""
_READ_PREVIEW = f"SELECT p.last_trials, {_SEAT} FROM game_preview p WHERE p.token_hash = %s"
_WRITE_SEAT = """
    UPDATE {table} SET turn = turn + 1, progress = %s, history = %s, open_serial = %s, score = %s,
    n_trials = %s, flag = %s, seen_at = %s WHERE id = %s AND turn = %s
"""
_TRIAL_FIELDS = [field for field in Trial._meta.fields if not field.primary_key]
_INSERT_TRIAL = f"""
    INSERT INTO game_trial ({", ".join(f'"{field.column}"' for field in _TRIAL_FIELDS)})
    VALUES ({", ".join(["%s"] * len(_TRIAL_FIELDS))}) ON CONFLICT DO NOTHING
"""
_OUTCOME = "in_place vt_s verified points score streak flag abandoned hidden interrupted".split()  # noqa: SIM905
_OUTCOME_FIELDS = [field for field in _TRIAL_FIELDS if field.name in _OUTCOME]
_UPDATE_TRIAL = f"""
    UPDATE game_trial SET {", ".join(f'"{field.column}" = %s' for field in _OUTCOME_FIELDS)}
    WHERE player_id = %s AND "key" = %s
"""


class OvertakenError(Exception):
    """Another request has changed the game since it was read."""


def hash_token(token: str) -> str:
    """A token is 256 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def seat_fields(game: Game) -> dict[str, Any]:
    return {
        "progress": game.progress.as_json(),
        "history": bytes(game.history),
        "open_serial": game.open_step.serial if game.open_step else 0,
        "condition": game.group,
    }


@dataclass
class Sitting:
    """One request's copy of a game."""

    token: str
    table: Table
    game: Game
    nickname: str
    turn: int = 0
    pending: Trial | None = None  # the open trial, if it has had its yes
    preview_trials: dict[str, dict[str, Any]] | None = None  # None for a real player

    @property
    def is_preview(self) -> bool:
        return self.preview_trials is not None

    def past_trial(self, key: int) -> Trial | None:
        if self.preview_trials is None:
            return Trial.objects.filter(player=self.game.player_id, key=key).first()
        return Trial(**fields) if (fields := self.preview_trials.get(str(key))) else None

    def save_yes(self, trial: Trial) -> None:
        """A yes changes nothing but the trial's row."""
        if self.is_preview:
            self.save(trial)
        else:
            self._insert(trial)
        self.pending = trial

    def save(self, trial: Trial | None = None, *, also: Callable[[], object] | None = None) -> None:
        """Store the game, and the trial that has just ended. `also` stores more, except in a preview."""
        with transaction.atomic() if trial or also else nullcontext():
            self._write_seat(Preview if self.is_preview else Player)
            if self.preview_trials is not None:
                self._keep_in_preview(self.preview_trials, trial)
                return
            if trial and self.pending:
                _execute(_UPDATE_TRIAL, [*_values(trial, _OUTCOME_FIELDS), trial.player_id, trial.key])
            elif trial:
                self._insert(trial)
            if also:
                also()

    def _write_seat(self, model: type[Seat]) -> None:
        game, fields = self.game, seat_fields(self.game)
        now = connections["default"].ops.adapt_datetimefield_value(timezone.now())
        values = [
            json.dumps(fields["progress"], separators=(",", ":")),
            fields["history"],
            fields["open_serial"],
        ]
        values += [game.score, game.n_trials, game.flag, now, game.player_id, self.turn]
        _execute(_WRITE_SEAT.format(table=model._meta.db_table), values)
        self.turn += 1

    def _insert(self, trial: Trial) -> None:
        trial.experiment_id = self.table.experiment.pk
        _execute(_INSERT_TRIAL, _values(trial, _TRIAL_FIELDS))

    def _keep_in_preview(self, kept: dict[str, dict[str, Any]], trial: Trial | None) -> None:
        if trial:
            names = (field.attname for field in _TRIAL_FIELDS if field.name != "answered_at")
            kept[str(trial.key)] = {name: getattr(trial, name) for name in names}
            last = {key: kept[key] for key in sorted(kept, key=int)[-_TRIALS_KEPT_IN_A_PREVIEW:]}
            Preview.objects.filter(pk=self.game.player_id).update(last_trials=last)


def sit_down(token: str) -> Sitting | None:
    """The game that this token belongs to."""
    is_preview = token.startswith(PREVIEW_PREFIX)
    with connections["default"].cursor() as cursor:
        execute(cursor, _READ_PREVIEW if is_preview else _READ_PLAYER, [hash_token(token)])
        row = cursor.fetchone()
    if row is None:
        return None
    (
        *own,
        player_id,
        experiment_id,
        revision,
        nickname,
        turn,
        progress,
        history,
        group,
        score,
        n_trials,
        flag,
    ) = row
    game = Game(
        player_id,
        group,
        score,
        n_trials,
        flag,
        Progress.from_json(json.loads(progress)),
        History(bytes(history)),
    )
    sitting = Sitting(token, table_of(experiment_id, revision), game, nickname, turn)
    step = game.open_step
    if is_preview:
        sitting.preview_trials = json.loads(own[0])
        sitting.pending = sitting.past_trial(step_key(player_id, step.serial)) if step else None
    elif isinstance(step, TrialStep) and own[0] is not None:
        # Any other answer would have closed the step, so the row holds a yes.
        sitting.pending = trial = moves.started(game, step, step.dealt_at)
        trial.response = Trial.Response.YES
        trial.rt_s, trial.flag, trial.hidden, trial.interrupted = own
    return sitting


def _values(trial: Trial, fields: Sequence[Field[Any, Any]]) -> list[Any]:
    adapt = connections["default"].ops.adapt_datetimefield_value
    return [
        adapt(trial.answered_at) if f.name == "answered_at" else getattr(trial, f.attname) for f in fields
    ]


def _execute(statement: str, values: Sequence[Any]) -> None:
    with connections["default"].cursor() as cursor:
        execute(cursor, statement, values)
        if cursor.rowcount != 1:
            raise OvertakenError
