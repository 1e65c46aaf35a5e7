"""The style study's report."""

import pandas as pd

from analysis.models.discrimination import NO_SELECTION, SHUFFLES
from analysis.models.identification import N_FOLDS
from analysis.report.figures import forest, short
from analysis.report.page import Page, Part, counted, estimate, listed, number
from analysis.studies.style.dataset import NOT_DRAWN
from analysis.studies.style.figures import MEASURE_NAMES, TrackMap, draw_coherence, draw_map, draw_selection
from analysis.studies.style.findings import MOST_OTHERS, TOP, StyleFindings
from analysis.studies.style.identification import ALL, SEEN_ALBUMS, SHUFFLED, UNSEEN_ALBUMS
from analysis.studies.style.portraits import add_portrait
from analysis.studies.style.settings import StyleSettings

MOST_IN_MATRIX = 30
MOST_LEFT_OUT = 300
THESIS_SIZE = 20


def style_report(findings: StyleFindings, collection: pd.DataFrame, settings: StyleSettings) -> Page:
    found, chart = findings.identification, TrackMap.of(findings.scores)
    page = Page(
        "What makes an artist sound like themselves?",
        "The features that tell artists apart, and that they keep",
        findings.cautions(),
    )
    _add_summary(page.part("In brief"), findings, chart)
    _add_identification(page.part("Naming the artist"), findings, settings)
    _add_discrimination(page.part("Discriminative features"), findings)
    _add_coherence(page.part("Descriptive features"), findings)
    for artist in found.artists:
        add_portrait(page.part(artist), findings, artist, chart)
    _add_data(page.part("Data"), findings, collection, settings)
    return page


def _share(row: pd.Series) -> str:
    return estimate(row["estimate"], row["low"], row["high"], ".0%")


def _add_summary(part: Part, findings: StyleFindings, chart: TrackMap) -> None:
    found = findings.identification
    tests = dict(found.accuracy.iterrows())
    facets = found.accuracy.loc[findings.dictionary["facet"].unique(), "estimate"]
    part.facts(
        {
            "artists": len(found.artists),
            "tracks": len(findings.tracks),
            "features": len(findings.dictionary),
            "named correctly": number(tests[ALL]["estimate"], ".0%"),
        }
    )
    largest = findings.tracks["artist"].value_counts(normalize=True).max()
    part.text(
        f"The classifier named the artist of {_share(tests[ALL])} of the tracks that it had not heard.",
        f"Guessing would name {1 / len(found.artists):.0%}, and always saying the commonest artist",
        f"{largest:.0%}. With the artists shuffled, it named {_share(tests[SHUFFLED])}.",
        f"With each artist counting the same, it is {tests[ALL]['balanced']:.0%}, and",
        f"{tests[SHUFFLED]['balanced']:.0%} shuffled.",
        f"The most telling facet by itself is {facets.idxmax()}, with {facets.max():.0%}.",
        "The method follows Rodríguez-Algarra (2014), Audio-Based Computational Stylometry for Electronic",
        "Music.",
    )
    part.figure(
        draw_map(chart, findings.tracks["artist"]),
        "A map of the tracks, drawn without knowing the artists. Neighbours have similar features.",
        alt=f"{len(findings.tracks)} tracks on their first two principal components, marked by artist.",
    )


def _add_identification(part: Part, findings: StyleFindings, settings: StyleSettings) -> None:
    found = findings.identification
    accuracy, tests = found.accuracy.rename(index=str.capitalize), dict(found.accuracy.iterrows())
    part.text(
        f"The tracks were dealt into {N_FOLDS} folds, {counted(settings.repeats, 'time')}, and each fold",
        "was named by a least-squares support vector machine trained on the others. An artist's albums stay",
        "whole where two or more are known. Scaling, the filling of missing values and the weights of",
        "features come from the training tracks. Intervals are 95%, over what was held out together; they",
        "do not cover other artists.",
    )
    part.figure(
        forest(
            {"": accuracy[["estimate", "low", "high"]] * 100},
            "Named correctly (%)",
            reference=100 / len(found.artists),
        ),
        "Accuracy with all features and with each facet alone. The line is guessing.",
        alt="; ".join(f"{test} {share:.0%}" for test, share in accuracy["estimate"].items()),
    )
    table = pd.DataFrame(
        {
            "Test": accuracy.index,
            "Tracks": accuracy["n_tracks"],
            "Features": accuracy["n_features"],
            "Named correctly": accuracy.apply(_share, axis=1),
            "Mean over artists": accuracy["balanced"],
        }
    )
    part.part("The same as a table", folded=True).table(
        table, "Accuracy", formats={"Mean over artists": ".0%"}
    )
    effect = part.part("The album effect")
    if found.by_album.any():
        count = findings.tracks.loc[found.by_album, "artist"].nunique()
        gain, low, high = (100 * value for value in found.album_effect)
        points = estimate(gain, low, high, "+.0f")
        effect.text(
            f"Of the tracks of the {counted(count, 'artist')} with two albums or more,",
            f"{_share(tests[UNSEEN_ALBUMS])} were named when their album was unheard, and",
            f"{_share(tests[SEEN_ALBUMS])} when the split was by track: a difference of {points} points.",
            "It is what the sound of an album, and having more of the artist to learn from, add to the",
            "style.",
        )
    else:
        effect.text(
            "It cannot be measured, since no artist has two known albums. Every figure here includes it."
        )
    _add_confusion(part.part("Who is taken for whom"), found.confusion)


def _add_confusion(part: Part, confusion: pd.DataFrame) -> None:
    shares = {
        (by, said): share for by, row in confusion.iterrows() for said, share in row.items() if by != said
    }
    commonest = pd.Series(shares).nlargest(3).loc[lambda share: share > 0]
    pairs = [f"{by} for {said} ({shares[by, said]:.0%})" for by, said in commonest.index]
    part.text(f"The commonest mistakes are to take {listed(pairs)}." if pairs else "There were no mistakes.")
    if len(confusion) > MOST_IN_MATRIX:
        part.note("With so many artists, the confusion matrix is only in confusion.csv.")
        return
    names = [short(name, 22) for name in confusion.index]
    matrix = (100 * confusion).set_axis(names).set_axis(names, axis=1)
    part.heatmap(
        matrix,
        "Confusion matrix: the percentage of a row's tracks given to each column",
        limit=100,
        spec=".0f",
    )


def _add_discrimination(part: Part, findings: StyleFindings) -> None:
    selection = findings.selection
    chosen = selection[(selection["n_features"] == THESIS_SIZE) | (selection["measure"] == NO_SELECTION)]
    table = chosen.pivot_table("f1", "artist", "measure", sort=False)
    table = table.rename(columns={NO_SELECTION: "No selection", **MEASURE_NAMES})
    part.text(
        "A feature is discriminative if it tells one artist from the rest, for whom up to",
        f"{MOST_OTHERS} of their tracks stand. Four measures rank the",
        "features on the training tracks, and F1 says how well the best few then find the artist among the",
        "others: 1 is without a miss or a false alarm. The mean F1 is",
        f"{table['Information gain'].mean():.2f} with the {THESIS_SIZE} features of most information gain,",
        f"and {table['No selection'].mean():.2f} with all.",
    )
    part.figure(
        draw_selection(selection),
        "One artist against the rest, by the number of features kept.",
        alt="The mean F1 over artists for each measure, beside that without selection.",
    )
    part.part("F1 for each artist", folded=True).table(
        table.rename_axis("Artist").reset_index(), f"With the best {THESIS_SIZE} features, and with all"
    )
    part.note(
        f"Each artist's page draws on the {TOP} features of most information gain, with none held out. One",
        f"is apart beyond chance if it gains more than any feature did in {SHUFFLES} shuffles of the",
        "artists. That does not tell style from production: an artist with one album stands out by",
        "whatever marks that album.",
    )


def _add_coherence(part: Part, findings: StyleFindings) -> None:
    part.text(
        "A feature is descriptive if it stays the same across an artist's tracks, whether or not others",
        "share it. Its spread is measured against the whole collection's, so a feature that is constant",
        f"for everyone describes no one. Each page draws on the {TOP} with the least SD. A characteristic",
        "feature is both descriptive and discriminative. One is steady beyond chance if it is steadier than",
        f"every feature in each of {SHUFFLES} random sets of as many tracks.",
    )
    if (coherence := findings.coherence).empty:
        part.text("The test against random features needs an artist with two albums, or five artists.")
        return
    loss = (100 * (coherence["accuracy"] - coherence["random_accuracy"])).groupby(
        coherence["measure"], sort=False
    )
    losses = [
        f"{number(points, '+.0f')} ({MEASURE_NAMES[str(name)]})" for name, points in loss.mean().items()
    ]
    part.text(
        "Features that describe a group should be poor at telling its members apart. Beside ten random",
        f"sets of the same size, they changed accuracy by this many points: {listed(losses)}.",
    )
    part.figure(
        draw_coherence(coherence),
        "Telling the members of a group apart by its descriptive features. Lower is more descriptive.",
        alt=f"The difference from random features, in points: {listed(losses)}.",
    )
    part.note("Each track is judged by a classifier that was trained on the group's others.")


def _add_data(part: Part, findings: StyleFindings, collection: pd.DataFrame, settings: StyleSettings) -> None:
    sizes, missing = findings.tracks["artist"].value_counts(), findings.features.isna()
    part.text(
        f"{len(findings.tracks):,} of the {counted(len(collection), 'track')} were studied. The draw (seed",
        f"{settings.seed}) sought {counted(settings.albums, 'album')} of",
        f"{counted(settings.per_album, 'track')} for each artist.",
        f"Each has {sizes.min()}."
        if sizes.min() == sizes.max()
        else f"They have from {sizes.min()} to {sizes.max()}.",
        "An artist with more tracks is easier to learn." if sizes.min() < sizes.max() else "",
    )
    if count := int(missing.to_numpy().sum()):
        part.text(
            f"{counted(count, 'feature value')} in {counted(int(missing.any(axis=1).sum()), 'track')} could",
            "not be measured, such as the pitch of a track without a melody. The classifier takes the",
            "training tracks' mean for them, and the rankings pass over them.",
        )
    left_out = collection[collection["left_out"] != ""]
    if len(left_out):
        counts = left_out["left_out"].value_counts().rename_axis("Reason").reset_index(name="Tracks")
        part.table(counts, "What was left out. collection.csv lists every track.")
    if len(faulted := left_out[left_out["left_out"] != NOT_DRAWN].head(MOST_LEFT_OUT)):
        table = faulted[["file", "artist", "left_out", "detail"]].set_axis(
            ["File", "Artist", "Reason", "Detail"], axis=1
        )
        part.part("Which tracks, and why", folded=True).table(table, "Left out for a cause")
