"""A home with a large study in it, filled by SQL with made-up answers to synthesised songs.

    python -m benchmarks.filling --trials 3000000

fills HOOKED_HOME (or DATABASE_URL) with the open experiment `filled`. Its players are stored as people, so
that they take the paths that people take: never run it on a real study's database.
"""

import datetime
import sys
from pathlib import Path

import click
lazy from django.db import connection, transaction
lazy from django.utils import timezone

from benchmarks.processes import run
lazy from hooked.experiments.operations import add_songs
lazy from hooked.game.learning import TRIALS_AT_A_TIME, learn_all
lazy from hooked.game.models import STEPS_PER_PLAYER, Player, Trial
lazy from hooked.home import start
lazy from tests.hooked.arranging import count_all, set_parameters
lazy from tests.hooked.catalogue.songs import make_song

SLUG = "filled"
# The size of the thesis's data, and Hooked on Music's trials a player.
SONGS, SECTIONS_A_SONG, TRIALS_A_PLAYER = 321, 8, 19
AT_ONCE = 100  # players whose trials interleave


def filled_home(home: Path, trials: int, songs: int = SONGS) -> None:
    """Fill `home` in another process, unless that has been done."""
    if not (done := home / f"filled-{trials}").exists():
        run(sys.executable, "-m", "benchmarks.filling", "--trials", trials, "--songs", songs, home=home)
        done.touch()


def fill(trials: int, songs: int = SONGS) -> None:
    with transaction.atomic():
        experiment = add_songs(SLUG, [make_song(sections=SECTIONS_A_SONG) for _ in range(songs)])
        for name, mute_s in (("short", 2), ("long", 4)):
            experiment.factor_levels.create(factor="mute", name=name, parameters=f"mute_s={mute_s}")
        set_parameters(SLUG, {"contact": "lab@example.org"})
        experiment.status = "open"  # Opening it properly would have every clip cut.
        experiment.save(update_fields=["status"])
        first_section = min(experiment.songs.values_list("sections", flat=True))
        first_player = (Player.objects.order_by("-pk").values_list("pk", flat=True).first() or 0) + 1
        players = AT_ONCE * -(-trials // (AT_ONCE * TRIALS_A_PLAYER))
        moment = _moment(timezone.now() - datetime.timedelta(days=30), 29 * 86400 / trials)
        condition = "CASE WHEN {0} % 2 = 0 THEN 'mute=short' ELSE 'mute=long' END"
        _insert(
            Player,
            players,
            experiment_id=experiment.pk,
            nickname="'Player ' || i",
            score="a % 1500",
            n_trials=TRIALS_A_PLAYER,
            consent_version=1,
            language="'en'",
            condition=condition.format("i"),
            joined_at=moment.format(f"i * {TRIALS_A_PLAYER}"),
            seen_at=moment.format(f"i * {TRIALS_A_PLAYER}"),
        )
        player = f"(i / {AT_ONCE * TRIALS_A_PLAYER} * {AT_ONCE} + i % {AT_ONCE})"
        index = f"(i / {AT_ONCE} % {TRIALS_A_PLAYER} + 1)"
        yes, timeout = "a % 100 < 61", "a % 100 > 95"
        _insert(
            Trial,
            trials,
            experiment_id=experiment.pk,
            player_id=f"{first_player} + {player}",
            key=f"({first_player} + {player}) * {STEPS_PER_PLAYER} + {index}",
            section_id=f"{first_section} + ({player} * 31 + {index}) % {songs} * {SECTIONS_A_SONG} + b % 5",
            trial_index=index,
            condition=condition.format(player),
            deal_chance=f"1.0 / (1606 - 5 * {index})",
            r_max_s=15,
            mute_s=f"2 + {player} % 2 * 2",
            v_max_s=6,
            offset_s=15,
            continuation="CASE WHEN b % 2 = 0 THEN 'in_place' ELSE 'shifted' END",
            response=f"CASE WHEN {yes} THEN 'yes' WHEN {timeout} THEN 'timeout' ELSE 'no' END",
            rt_s=f"CASE WHEN {timeout} THEN 15 ELSE (6000 + a % 30011 + b % 1009 * (b % 101)) / 10000.0 END",
            in_place=f"CASE WHEN {yes} THEN (b % 2 = 0) = (b % 101 < 75) END",
            verified=f"CASE WHEN {yes} THEN b % 101 < 75 END",
            vt_s=f"CASE WHEN {yes} THEN (5000 + b % 30011) / 10000.0 END",
            points=f"CASE WHEN {yes} THEN a % 97 ELSE 0 END",
            answered_at=moment.format("i"),
            output_latency_s=f"{player} % 200 / 1000.0",
            browser="'chrome'",
            input="'touch'",
        )


def _moment(first: datetime.datetime, step_s: float) -> str:
    """SQL for the moment `{0}` steps after the first."""
    seconds = f"{int(first.timestamp())} + ({{0}}) * {step_s:.6f}"
    if connection.vendor == "postgresql":
        return f"to_timestamp({seconds})"
    return f"strftime('%Y-%m-%d %H:%M:%f', {seconds}, 'unixepoch') || '001'"


def _insert(model: type, rows: int, **expressions: object) -> None:
    """Expressions are SQL over the row's number `i` and two scrambled numbers. The rest get their default."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    cells = [
        str(expressions.get(field.column, "?")).replace("%", "%%").replace("?", "%s") for field in fields
    ]
    defaults = [
        field.get_db_prep_save(field.get_default(), connection)
        for field in fields
        if field.column not in expressions
    ]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    numbers = f"SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i + 1 < {rows}"
    drawn = (
        "SELECT i, i * i %% 1000003 * 7919 %% 1000003 AS a, (i * i + 611953 * i) %% 999983 AS b FROM numbers"
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({columns}) WITH RECURSIVE numbers(i) AS ({numbers}) "
            f"SELECT {', '.join(cells)} FROM ({drawn}) AS drawn",
            defaults,
        )


@click.command(help=__doc__)
@click.option("--trials", default=167_704, show_default=True)
@click.option("--songs", default=SONGS, show_default=True)
def main(trials: int, songs: int) -> None:
    start()
    fill(trials, songs)
    count_all()
    for _ in range(0, trials, TRIALS_AT_A_TIME):
        learn_all()
    with connection.cursor() as cursor:
        cursor.execute(
            "VACUUM ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)"
        )


if __name__ == "__main__":
    main()
