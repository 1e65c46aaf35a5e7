"""The style study on real music, beside Essentia's `style` chain.

    python -m benchmarks.style PART... --data DATA --work WORK --peers PYTHON

WORK/audio holds the unpacked Debian packages that DATA/artists/debian_tracks.csv names. Both sides' features
are kept under WORK, so that only the first run of `accuracy` is long.

study:    `hooked style` on the artists with five tracks or more, into WORK/study.
accuracy: our features and Essentia's, on the tracks that the study kept, with the same splits.
speed:    CPU time of both on a sample, with nothing cached.
"""

import argparse
import json
import os
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from analysis.audio.decode import decode
from analysis.audio.recording import Recording
from analysis.features.style.describe import describe_track, style_features
from analysis.files.output import sha256, whole_file
from analysis.models.clustered import clustered_mean
from analysis.models.identification import cross_validate, draw_splits
from analysis.studies.style.identification import split_groups
from benchmarks.processes import HOOKED, run
from tests.analysis.audio.signals import write_audio

ESSENTIA = (Path(__file__).parent / "peers" / "essentia_features.py", "--chain", "style")
OURS = """import sys
from analysis.audio.recording import Recording
from analysis.features.style.describe import describe_track
for file in sys.argv[1:]: describe_track(Recording(file))"""
LEAST_TRACKS = 5
REPEATS = 10
TIMED_TRACKS, LONGEST_TIMED_S = 6, 240


def read_artists(data: Path, work: Path) -> pd.DataFrame:
    """The tracks of the artists with five or more. Those inside archives are taken out.

    Every second artist by name is `untouched`: no choice of feature or setting has seen their music.
    """
    tracks = pd.read_csv(data / "artists" / "debian_tracks.csv", dtype=str, keep_default_na=False)
    tracks = tracks[tracks.groupby("artist")["artist"].transform("size") >= LEAST_TRACKS]
    files = []
    for track in tracks.itertuples():
        file = work / "audio" / track.path
        if track.member:
            archive, file = file, work / "unzipped" / track.package / track.member
            if not file.exists():
                with zipfile.ZipFile(archive) as opened:
                    opened.extract(track.member, work / "unzipped" / track.package)
        files.append(file)
    untouched = sorted(tracks["artist"].unique(), key=str.casefold)[1::2]
    return tracks.assign(file=files, untouched=tracks["artist"].isin(untouched)).reset_index(drop=True)


def study(tracks: pd.DataFrame, work: Path, _peers: Path) -> None:
    tracks[["file", "artist", "album", "year", "title"]].to_csv(work / "tracks.csv", index=False)
    cost = run(*HOOKED, "style", work / "tracks.csv", "--out", work / "study", "--least-tracks", LEAST_TRACKS)
    print(pd.read_csv(work / "study" / "accuracy.csv").round(3).to_string(index=False))
    f1 = pd.read_csv(work / "study" / "selection.csv").pivot_table("f1", "measure", "n_features")
    print(f"F1 against the rest:\n{f1.round(2)}")
    test = pd.read_csv(work / "study" / "coherence.csv").eval("loss = accuracy - random_accuracy")
    print(f"Descriptive less random features:\n{test.pivot_table('loss', 'members', 'measure').round(2)}")
    print(f"{cost.cpu_s:.1f} CPU s, {cost.peak_mb:.0f} MB")


def readable(file: Path, work: Path) -> Path:
    """Essentia's build cannot decode Opus, so it gets the same samples as FLAC."""
    if file.suffix != ".opus":
        return file
    if not (copy := work / "flac" / f"{sha256(file)}.flac").exists():
        with whole_file(copy) as scratch:
            write_audio(scratch, decode(file, rate=44_100).clip(-1, 1), 44_100)
    return copy


def essentia_features(files: pd.Series, work: Path, peers: Path) -> pd.DataFrame:
    """Every number of the chain, and a column for each key and scale that it names."""
    files = [readable(file, work) for file in files]
    run(peers, *ESSENTIA, "--values", work / "essentia", *files)
    kept = (work / "essentia" / f"{sha256(file)}-style-512.json" for file in files)
    table = pd.get_dummies(pd.DataFrame(json.loads(path.read_text())["values"] for path in kept), dtype=float)
    return table.replace([np.inf, -np.inf], np.nan)


def stock_svm(kernel: str):
    """scikit-learn's usual pipeline, so that the comparison does not rest on our classifier."""
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), SVC(kernel=kernel, C=10))

    def predict(values: np.ndarray, classes: np.ndarray, splits: np.ndarray) -> np.ndarray:
        return np.array(
            [cross_val_predict(pipeline, values, classes, cv=PredefinedSplit(row)) for row in splits]
        )

    return predict


def accuracy(tracks: pd.DataFrame, work: Path, peers: Path) -> None:
    kept = pd.read_csv(work / "study" / "predictions.csv", dtype=str, keep_default_na=False)[
        ["file", "album"]
    ]
    tracks = kept.merge(tracks.drop(columns="album").astype({"file": str})).assign(
        file=lambda t: t["file"].map(Path)
    )
    ours = np.array([describe_track(Recording(file)) for file in tracks["file"]])
    compare(tracks, ours, essentia_features(tracks["file"], work, peers))


def compare(tracks: pd.DataFrame, ours: np.ndarray, theirs: pd.DataFrame) -> None:
    """Essentia's 250-bin tempo histogram can drown its other features, so its better showing counts."""
    peer_sets = [
        theirs.to_numpy(),
        theirs.loc[:, ~theirs.columns.str.startswith("bpm_histogram.6.")].to_numpy(),
    ]
    print(f"Features: ours {ours.shape[1]}, Essentia's {[each.shape[1] for each in peer_sets]}")
    classifiers = {"ours": cross_validate, "stock linear": stock_svm("linear"), "stock RBF": stock_svm("rbf")}
    mono = (style_features()["facet"] != "stereo").to_numpy()  # Essentia's chain hears one channel
    lines = []
    for part, rows in {
        "all": np.ones(len(tracks), bool),
        "untouched": tracks["untouched"].to_numpy(),
    }.items():
        classes = pd.factorize(tracks.loc[rows, "artist"], sort=True)[0]
        albums, by_album = split_groups(tracks[rows])
        ways = ({"album": albums} if by_album.any() else {}) | {"track": np.arange(rows.sum())}
        for split, groups in ways.items():
            splits = draw_splits(classes, groups, repeats=REPEATS, seed=0)
            for name, classify in classifiers.items():
                own, *peers = (
                    np.mean(classify(each[rows], classes, splits) == classes, 0)
                    for each in (ours, *peer_sets)
                )
                peer = max(peers, key=np.mean)
                lead = clustered_mean(pd.Series(own - peer), pd.Series(groups))
                fewer = 1 - (1 - own.mean()) / (1 - peer.mean())
                lines.append((part, split, name, own.mean(), peer.mean(), lead.low, lead.high, fewer))
            without = np.mean(cross_validate(ours[rows][:, mono], classes, splits) == classes)
            print(f"{part}, by {split}: ours without the stereo facet {without:.3f}")
        print(f"{part}: {rows.sum()} tracks, {classes.max() + 1} artists, {by_album.sum()} held out by album")
    columns = ["artists", "split", "classifier", "ours", "essentia", "lead_low", "lead_high", "fewer_errors"]
    print(pd.DataFrame(lines, columns=columns).round(3).to_string(index=False))


def speed(tracks: pd.DataFrame, _work: Path, peers: Path) -> None:
    """Our whole process, imports and cache included, beside Essentia's work without its imports."""
    tracks = tracks[[file.suffix != ".opus" for file in tracks["file"]]]
    sample = tracks[tracks["duration_s"].astype(float) <= LONGEST_TIMED_S].sample(
        TIMED_TRACKS, random_state=0
    )
    minutes = sample["duration_s"].astype(float).sum() / 60
    with TemporaryDirectory() as home:
        cost = run(sys.executable, "-c", OURS, *sample["file"], home=Path(home))
    ours, theirs = cost.cpu_s / minutes, float(run(peers, *ESSENTIA, *sample["file"]).output.split()[-1])
    print(f"CPU s a minute, on {minutes:.0f} minutes: ours {ours:.3f}, Essentia {theirs:.3f}")
    print(f"Ours takes {ours / theirs:.2f} of Essentia's")


def main() -> None:
    parts = {part.__name__: part for part in (study, accuracy, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--peers", type=Path, required=True, help="a Python with peers/requirements.txt")
    args = parser.parse_args()
    work = args.work.resolve()
    os.environ["HOOKED_HOME"] = str(work / "home")
    tracks = read_artists(args.data, work)
    for part in args.parts:
        parts[part](tracks, work, args.peers)


if __name__ == "__main__":
    main()
