"""One artist's page of the report, after the thesis's case study."""

import numpy as np
import pandas as pd

from analysis.models.coherence import LEAST_ROWS
from analysis.models.identification import Mask
from analysis.report.page import Part, counted, listed, number
from analysis.studies.style.figures import TrackMap, draw_features, draw_place
from analysis.studies.style.findings import StyleFindings

SHOWN = 6
MOST_CONFUSIONS = 25


def add_portrait(part: Part, findings: StyleFindings, artist: str, chart: TrackMap) -> None:
    found, own = findings.identification, (findings.tracks["artist"] == artist).to_numpy()
    table = findings.rankings[findings.rankings["artist"] == artist].set_index("feature")
    table = table.join(findings.dictionary).assign(
        own=findings.features[own].median(), others=findings.features[~own].median()
    )
    confusion, albums = found.confusion, findings.tracks.loc[own, "album"]
    part.facts(
        {
            "tracks": int(own.sum()),
            "albums named": albums[albums != ""].nunique(),
            "recognised": number(confusion.at[artist, artist], ".0%"),
            "split": "by album" if found.by_album[own].all() else "by track",
        }
    )
    apart = _varied(table[table["discriminative"]])
    steady = _varied(table[table["descriptive"]].sort_values("sd_rank"))
    both = _varied(table[table["characteristic"]])
    _add_apart(part, artist, table, apart)
    _add_steady(part, table, steady, int(own.sum()))
    if len(shown := _varied(pd.concat([both[:2], apart[:4], steady]), 8)):
        columns = findings.features.columns.get_indexer(shown.index)
        scores = np.where(findings.features[shown.index].isna(), np.nan, findings.scores[:, columns])
        part.figure(
            draw_features(scores, own, shown["label"].tolist()),
            "A dot is a track. Blue dots apart from the grey discriminate; close together, they describe.",
            alt=f"The values of {listed(shown['family'])} in the tracks of {artist} and of the others.",
        )
    for title, rows, caption in (
        ("Characteristic", both, "Both unlike the others and steady"),
        ("Discriminative", apart, "Most unlike the other artists, by information gain"),
        ("Descriptive", steady, "Steadiest from track to track, by SD"),
    ):
        if len(rows):
            inner = part.part(f"{title} features", folded=title != "Characteristic")
            inner.table(_feature_table(rows), f"{caption}. The best of each family, with medians.")
    mistaken = found.verdicts != found.classes
    part.figure(
        draw_place(chart, own, mistaken),
        f"{artist} on the map of all tracks.",
        alt=f"{np.sum(own & ~mistaken)} tracks were recognised and {np.sum(own & mistaken)} were not.",
    )
    _add_confusions(part, findings, artist, own)


def _varied(rows: pd.DataFrame, count: int = SHOWN) -> pd.DataFrame:
    """Neighbouring bands of one family would say the same thing six times."""
    return rows.drop_duplicates("family").head(count)


def _add_apart(part: Part, artist: str, table: pd.DataFrame, apart: pd.DataFrame) -> None:
    if apart.empty:
        part.text(f"No single feature sets {artist} apart from the others.")
        return
    facets = table.loc[table["discriminative"], "facet"].value_counts()
    part.text(
        f"Most of what sets {artist} apart is {listed(facets.index[facets >= facets.max() / 2])}.",
        ""
        if table["beyond_chance"].any()
        else "As many random tracks can stand out as much, so these are hints.",
        "Beside the other artists:",
    )
    part.items(
        f"{_reading(row)}: {_value(row['own'])} against {_value(row['others'])} ({row['unit']}). "
        f"{row['meaning']}."
        for _, row in apart.head(3).iterrows()
    )


def _add_steady(part: Part, table: pd.DataFrame, steady: pd.DataFrame, n_tracks: int) -> None:
    if steady.empty:
        if n_tracks < LEAST_ROWS:
            part.text(f"It takes {LEAST_ROWS} tracks to say what stays the same, and there are {n_tracks}.")
        return
    count, top = int(table["characteristic"].sum()), table[table["descriptive"]]
    part.text(
        f"Of the {len(top)} steadiest features, {count or 'none'} also discriminate{'s' * (count <= 1)}.",
        "" if top["steady_beyond_chance"].any() else "As many random tracks can be as steady.",
        "These stay most nearly the same from track to track:",
    )
    part.items(
        f"{row['label']}, near {_value(row['own'])} ({row['unit']}). {row['meaning']}."
        for _, row in steady.head(2).iterrows()
    )


def _reading(row: pd.Series) -> str:
    """The means and the medians must agree on a direction."""
    if abs(row["difference_sd"]) < 0.5 or not row["difference_sd"] * (row["own"] - row["others"]) > 0:
        return f"{row['label']} lies in other ranges, around a similar middle"
    return str(row["higher" if row["difference_sd"] > 0 else "lower"])


def _feature_table(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Feature": rows["label"],
            "What it measures": rows["meaning"],
            "Artist": rows["own"].map(_value),
            "Others": rows["others"].map(_value),
            "Unit": rows["unit"].str.replace(" ", "\N{NO-BREAK SPACE}"),
            "Beyond chance": [
                listed(word for word, holds in zip(("apart", "steady"), pair, strict=True) if holds) or "no"
                for pair in rows[["beyond_chance", "steady_beyond_chance"]].to_numpy()
            ],
        }
    )


def _value(value: float) -> str:
    return number(value, ".3f" if abs(value) < 0.1 else ".2f" if abs(value) < 10 else ".1f")


def _add_confusions(part: Part, findings: StyleFindings, artist: str, own: Mask) -> None:
    found, tracks, scores = findings.identification, findings.tracks, findings.scores
    verdicts, votes = found.verdicts, found.votes
    involved = (verdicts != found.classes) & (own | (found.artists[verdicts] == artist))
    if not involved.any():
        part.text("No track was usually taken for another artist's, and no other's for theirs.")
        return
    rows = []
    for row in sorted(np.flatnonzero(involved), key=lambda row: (not own[row], -votes[row, verdicts[row]])):
        theirs = np.flatnonzero(found.classes == verdicts[row])
        nearest = theirs[np.linalg.norm(scores[theirs] - scores[row], axis=1).argmin()]
        title, by, like = tracks["title"].iloc[row], tracks["artist"].iloc[row], tracks["title"].iloc[nearest]
        rows.append((title, by, found.artists[verdicts[row]], votes[row, verdicts[row]], like))
    table = pd.DataFrame(rows, columns=["Track", "By", "Taken for", "In repeats", "Their nearest track"])
    more = f", of which {MOST_CONFUSIONS} are shown" if len(table) > MOST_CONFUSIONS else ""
    part.table(
        table.head(MOST_CONFUSIONS), counted(len(table), "confusion") + more, formats={"In repeats": ".0%"}
    )
