"""Filling an experiment with simulated players, who are dealt songs in random order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.db import connection, transaction
from numpy.typing import NDArray

from analysis.files.errors import InputError
from analysis.files.parallel import Workers
from analysis.files.progress import track
from analysis.models.simulator import draw_players, simulate_responses
from hooked.demo.planting import true_log_drifts
from hooked.experiments.conditions import Condition, conditions_of
from hooked.experiments.design import current_version
from hooked.experiments.models import Experiment
from hooked.experiments.playable import excerpts_of
from hooked.game.models import STEPS_PER_PLAYER, Player, Prediction, Trial, step_key
from hooked.game.rules.scoring import stake
from hooked.research.sections import study_sections

# One transaction stores about this many trials, so that people's answers never wait long for the database.
TRIALS_PER_TRANSACTION = 5000
TRIALS_PER_STATEMENT = 500
# How strongly the odds of picking a section as the hook follow the log drift rate.
PREDICTION_SLOPE = 1.5


class _Deal(NamedTuple):
    seat: int
    trial_index: int
    exposure: int
    song: int
    section: int
    condition: Condition


def simulate(
    slug: str,
    *,
    n_players: int,
    n_trials: int,
    planted: Mapping[str, float] = frozendict(),
    seed: int = 0,
    workers: Workers = Workers(),
) -> None:
    """Store exactly `n_trials`, shared evenly among `n_players` new players who are marked as simulated."""
    if not (experiment := Experiment.objects.filter(slug=slug).first()):
        raise InputError(f"experiment {slug}: there is none of that name")
    if n_trials > n_players * (most := STEPS_PER_PLAYER // 10):
        raise InputError(f"a simulated player plays at most {most} trials; ask for more players")
    crowd = _Crowd(experiment, planted, workers, seed)
    if connection.vendor == "sqlite":
        # Each transaction changes a page of an index for every section, which the usual 2 MB cannot hold.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA cache_size = -32768")
    each, extra = divmod(n_trials, n_players)
    seats = list(batched(range(n_players), max(1, TRIALS_PER_TRANSACTION // (each + 1)), strict=False))
    for batch in track(seats, "Simulating players"):
        crowd.play({seat: each + (seat < extra) for seat in batch})


@dataclass
class _Crowd:
    experiment: Experiment
    planted: Mapping[str, float]
    workers: Workers
    seed: int

    def __post_init__(self) -> None:
        self.choices = [choice for choice in excerpts_of(self.experiment) if not choice.why_not]
        if not self.choices:
            raise InputError(f"experiment {self.experiment.slug}: it has no section that can be dealt")
        sections = [choice.section for choice in self.choices]
        # Features compare a section with all others, dealt or not, as they do in the analysis.
        corpus = study_sections(self.experiment)
        places = {section.pk: place for place, section in enumerate(corpus)}
        self.log_drifts = true_log_drifts(corpus, self.planted, self.workers)[
            [places[s.pk] for s in sections]
        ]
        self.songs = _groups([section.song_id for section in sections])
        conditions = conditions_of(self.experiment)
        self.groups = [[conditions[at] for at in group] for group in _groups([c.group for c in conditions])]
        self.version = current_version(self.experiment)
        # A second simulation with the same seed adds new players, not copies of the first ones.
        self.rng = np.random.default_rng([self.seed, self.experiment.players.filter(simulated=True).count()])

    def play(self, n_trials_by_seat: Mapping[int, int]) -> None:
        players = {
            seat: Player(
                experiment=self.experiment,
                simulated=True,
                nickname=f"Simulated player {seat + 1}",
                n_trials=n_trials,
                condition=self.groups[seat % len(self.groups)][0].group,
            )
            for seat, n_trials in n_trials_by_seat.items()
        }
        deals = [deal for seat, n_trials in n_trials_by_seat.items() for deal in self._deal(seat, n_trials)]
        traits = draw_players(len(players), seed=self.rng).set_axis(list(players))
        answers = simulate_responses(
            self.log_drifts[[deal.section for deal in deals]],
            traits.loc[[deal.seat for deal in deals]],
            r_max_s=[deal.condition.rules.r_max_s for deal in deals],
            seed=self.rng,
        )
        trials = [
            self._trial(
                deal, players[deal.seat], response, rt_s, None if verified is pd.NA else bool(verified)
            )
            for deal, (response, rt_s, verified) in zip(deals, answers.itertuples(index=False), strict=True)
        ]
        with transaction.atomic():
            Player.objects.bulk_create(players.values())
            for deal, trial in zip(deals, trials, strict=True):
                player_id = players[deal.seat].pk
                trial.update(player_id=player_id, key=step_key(player_id, 2 * deal.trial_index))
            _insert_trials(trials)
            Prediction.objects.bulk_create(self._predictions(deals, players))

    def _deal(self, seat: int, n_trials: int) -> Iterator[_Deal]:
        first_block, group = divmod(seat, len(self.groups))
        conditions = self.groups[group]
        order: NDArray[np.int64]
        for index, draw in enumerate(self.rng.random(n_trials)):
            hearings, place = divmod(index, len(self.songs))
            if place == 0:
                order = self.rng.permutation(len(self.songs))
            sections = self.songs[order[place]]
            condition = conditions[(first_block + index // self.experiment.block_length) % len(conditions)]
            section = sections[int(draw * len(sections))]
            yield _Deal(seat, index + 1, hearings + 1, int(order[place]), section, condition)

    def _trial(
        self, deal: _Deal, player: Player, response: str, rt_s: float, verified: bool | None
    ) -> dict[str, Any]:
        rules, choice = deal.condition.rules, self.choices[deal.section]
        offsets_s = choice.offsets_s[deal.condition.timing]
        side, offset, pace = self.rng.random(3).tolist()
        shifted = side < 0.5
        points = (
            0 if verified is None else stake(rules.max_points, rt_s, rules.r_max_s) * (1 if verified else -1)
        )
        player.score += points
        songs_left = len(self.songs) - (deal.trial_index - 1) % len(self.songs)
        return {
            "experiment_id": self.experiment.pk,
            "section_id": choice.section.pk,
            "version": self.version,
            "condition": deal.condition.label,
            "trial_index": deal.trial_index,
            "exposure": deal.exposure,
            "deal_chance": 1 / (songs_left * len(self.songs[deal.song])),
            "r_max_s": rules.r_max_s,
            "mute_s": rules.mute_s,
            "v_max_s": rules.v_max_s,
            "offset_s": offsets_s[int(offset * len(offsets_s))],
            "continuation": "shifted" if shifted else "in_place",
            "response": response,
            "rt_s": rt_s,
            "in_place": None if verified is None else verified != shifted,
            "vt_s": None if verified is None else round(rules.v_max_s * (0.1 + 0.6 * pace), 3),
            "verified": verified,
            "points": points,
            "score": player.score,
        }

    def _predictions(self, deals: Sequence[_Deal], players: Mapping[int, Player]) -> Iterator[Prediction]:
        for deal in deals:
            every, sections = deal.condition.rules.prediction_every, self.songs[deal.song]
            if every and deal.trial_index % every == 0 and len(sections) > 1:
                pair = self.rng.choice(sections, 2, replace=False)
                appeal = PREDICTION_SLOPE * self.log_drifts[pair, 0] + self.rng.gumbel(size=2)
                a, b, chosen = (self.choices[at].section for at in (*pair, pair[appeal.argmax()]))
                player = players[deal.seat]
                key = step_key(player.pk, 2 * deal.trial_index + 1)
                yield Prediction(key=key, player=player, section_a=a, section_b=b, chosen=chosen)


def _groups(keys: Sequence[object]) -> list[list[int]]:
    """The positions of each distinct key."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        positions[key].append(position)
    return list(positions.values())


def _insert_trials(trials: Sequence[Mapping[str, Any]]) -> None:
    """As `bulk_create` would, without the cost of a model for each of millions of rows."""
    defaults = {
        str(field.column): field.get_db_prep_save(field.get_default(), connection)
        for field in Trial._meta.fields
        if not field.primary_key
    }
    columns = ", ".join(connection.ops.quote_name(column) for column in defaults)
    row = f"({', '.join(['%s'] * len(defaults))})"
    with connection.cursor() as cursor:
        for batch in batched(trials, TRIALS_PER_STATEMENT, strict=False):
            cursor.execute(
                f"INSERT INTO {Trial._meta.db_table} ({columns}) VALUES {', '.join([row] * len(batch))}",
                [*{**defaults, **trial}.values() for trial in batch],
            )
