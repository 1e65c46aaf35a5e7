"""`hooked melody`: an audio file → its predominant melody."""

from pathlib import Path

import click
lazy import numpy as np

from analysis.commands.options import EXISTING, out_option, workers_option
lazy from analysis.audio.recording import Recording
lazy from analysis.files.output import whole_file
lazy from analysis.files.parallel import Workers, map_files


def _melody_hz(audio: Path) -> np.ndarray:
    return Recording(audio).melody.frequency_hz


@click.command("melody")
@click.argument("audio", type=EXISTING)
@out_option("The CSV file to write: time_s, frequency_hz.")
@workers_option
def command(audio: Path, out: Path, workers: Workers) -> None:
    """Track the predominant melody of a mix.

    There is a row every 23 ms, with a frequency of 0 where no melody sounds. One file takes one process.
    """
    batch = map_files(_melody_hz, [audio], workers=workers, label="Tracking the melody")
    batch.raise_failures()
    ((_, frequency_hz),) = batch.done
    rows = np.column_stack([np.arange(len(frequency_hz)) / Recording.melody_rate, frequency_hz])
    # Importing pandas to write two columns of numbers would take as long as tracking the song.
    with whole_file(out) as scratch:
        np.savetxt(scratch, rows, fmt="%.6f,%.2f", header="time_s,frequency_hz", comments="")
