from pathlib import Path
from typing import Any

import click

from analysis.commands.options import out_option, seed_option
lazy from analysis.files.progress import warn
lazy from analysis.files.tables import write_table
lazy from analysis.models.planning import Assumptions, plan_study


@click.command()
@click.option("--precision", type=float, help="The standard error wanted of a section's log drift rate.")
@click.option("--power", type=float, help="The chance wanted of finding the effect, such as 0.8.")
@click.option("--songs", type=int, multiple=True, help="A number of songs to consider; may be repeated.")
@click.option(
    "--players", type=int, multiple=True, help="Try this many players, not search; may be repeated."
)
@click.option("--sections-per-song", type=int, help="[default: 5]")
@click.option("--trials-per-player", type=int, help="On average, and one per song at most.  [default: 30]")
@click.option("--effect", type=float, help="In log drift rate per SD of a feature.  [default: 0.1]")
@click.option("--alpha", type=float, help="The level at which the effect is tested.  [default: 0.005]")
@click.option("--sd-between", type=float, help="Of log drift rate between songs.  [default: 0.39]")
@click.option("--sd-within", type=float, help="Of log drift rate within songs.  [default: 0.5]")
@click.option("--r-max-s", type=float, help="The time allowed for an answer.  [default: 15]")
@out_option("Also write the table here.", required=False)
@seed_option
def command(
    precision: float | None,
    power: float | None,
    songs: tuple[int, ...],
    players: tuple[int, ...],
    out: Path | None,
    seed: int,
    **assumed: Any,
) -> None:
    """Say how many players and songs give a precision or a power, by simulating designs."""
    assumptions = Assumptions(**{name: value for name, value in assumed.items() if value is not None})
    table = plan_study(
        precision=precision, power=power, songs=songs, players=players, assumptions=assumptions, seed=seed
    )
    if precision is None and power is None:
        table = table.drop(columns="enough")
    elif not players and not table["enough"].all():
        warn("Where `enough` is false, more players did not reach the aim. For power, add songs or sections.")
    click.echo(
        f"Simulated players. Power is for an effect of {assumptions.effect:g} at alpha {assumptions.alpha:g}."
    )
    click.echo(table.to_string(index=False, float_format="{:.3f}".format))
    if out:
        write_table(table, out)
