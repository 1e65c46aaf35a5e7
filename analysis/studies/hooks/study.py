"""The hook study from end to end (Van Balen 2016, chapter 8)."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from analysis.features.measurements import FILE as CORPUS_FILE
from analysis.files.errors import BatchError, InputError
from analysis.files.output import whole_folder, write_record
from analysis.files.parallel import Workers
from analysis.files.progress import stage, warn
from analysis.files.study import TRANSCRIPTION_FILES
from analysis.files.tables import write_table
from analysis.models.drift import fit_drift
from analysis.models.fit_checks import check_fit
from analysis.models.profiles import Profiles, fit_profiles
from analysis.studies.hooks.accuracy import held_out_accuracy
from analysis.studies.hooks.audio import describe_audio
from analysis.studies.hooks.chorus import compare_choruses
from analysis.studies.hooks.exclusions import exclude
from analysis.studies.hooks.findings import Findings
from analysis.studies.hooks.inputs import Study, read_study
from analysis.studies.hooks.intuition import relate_predictions
from analysis.studies.hooks.listeners import describe_members
from analysis.studies.hooks.planted import compare_planted
from analysis.studies.hooks.ranker import fit_ranker
from analysis.studies.hooks.regression import Measured, regress
from analysis.studies.hooks.reliability import reliability
from analysis.studies.hooks.settings import Settings
from analysis.studies.hooks.stability import bootstrap_songs
from analysis.studies.hooks.symbolic import model_transcriptions
from analysis.studies.responses import Responses
lazy from analysis.models.diffusion import fit_diffusion
lazy from analysis.studies.hooks.report.page import hook_report
lazy from analysis.studies.hooks.report.prediction import accuracy_sentence


def analyse(
    folder: str | PathLike[str],
    out: str | PathLike[str],
    *,
    settings: Settings = Settings(),
    workers: Workers = Workers(),
    planted: Mapping[str, float] | None = None,
) -> Findings:
    """Read a study folder, and write the tables, the model and report.html into `out`.

    `planted` gives a simulation's true effects on log drift rate, per SD of a feature, for the report to set
    beside what was found. If some audio is bad, the rest is analysed and written before `BatchError` lists
    it.
    """
    folder, out = Path(folder), Path(out)
    if out.resolve() == folder.resolve():
        raise InputError(f"{out}: results would overwrite the study's own files; name another folder")
    with stage("Reading the study"):
        study = read_study(folder)
    findings = _investigate(study, settings, workers, planted)
    with stage("Writing the report"):
        write_findings(findings, out)
    for caution in findings.cautions():
        warn(caution)
    unread = findings.symbolic.described.failures if findings.symbolic else []
    if failures := [*findings.audio.failures, *unread]:
        raise BatchError(failures)
    return findings


def study_hooks(
    trials: pd.DataFrame,
    features: pd.DataFrame | None = None,
    *,
    sections: pd.DataFrame | None = None,
    players: pd.DataFrame | None = None,
    predictions: pd.DataFrame | None = None,
    settings: Settings = Settings(),
    workers: Workers = Workers(),
    planted: Mapping[str, float] | None = None,
) -> Findings:
    """The same on a study folder's tables. Without `features`, `sections` points to the audio."""
    study = Study(Responses.of(trials, players), sections, features, predictions)
    return _investigate(study, settings, workers, planted)


def write_findings(findings: Findings, out: Path) -> None:
    tables = {f"{name}.csv": table for name, table in findings.tables().items()}
    audio, settings = findings.audio, findings.settings
    notes = (*findings.provenance(), *findings.cautions(), accuracy_sentence(findings.accuracy))
    inputs = list(findings.study.files)
    with whole_folder(out, replaces=[*tables, CORPUS_FILE]) as scratch:
        for name, table in tables.items():
            if table is not None:
                write_table(table, scratch / name)
        replace(findings.ranker, notes=notes, corpus_weights=audio.weights, level_lufs=audio.level_lufs).save(
            scratch
        )
        if audio.corpus and findings.study.sections is not None:
            audio.corpus.save(scratch)
            inputs += filter(Path.is_file, map(Path, findings.study.sections["file"].unique()))
        if findings.symbolic and findings.study.sections is not None:
            named = findings.study.sections.reindex(columns=list(TRANSCRIPTION_FILES)).melt()["value"]
            inputs += filter(Path.is_file, map(Path, named.dropna().unique()))
        hook_report(findings).write(scratch / "report.html")
        write_record(scratch, inputs=inputs, settings=asdict(settings), seed=settings.seed)


def _investigate(
    study: Study, settings: Settings, workers: Workers, planted: Mapping[str, float] | None
) -> Findings:
    if settings.simulated:
        study = replace(study, responses=replace(study.responses, declared_simulated=True))
    study, source, seed = study.checked(), study.source("trials"), settings.seed
    exclusions = exclude(study.responses.trials, settings, source=source)
    trials, players = exclusions.trials, study.responses.players
    with stage("Finding listener profiles"):
        profiles = (
            fit_profiles(trials, max_profiles=settings.max_profiles, seed=seed)
            if settings.max_profiles > 1
            else None
        )
    audio = describe_audio(study, settings, workers, _reference_weights(profiles, settings, source))
    with stage("Fitting drift rates"):
        drift = fit_drift(trials, all_trials=True, seed=seed, source=source)
    measured = Measured(trials, drift, settings, source)
    with stage("Fitting the models"):
        models = regress(measured, audio.features)
        symbolic = model_transcriptions(study, measured, models, workers)
        labels = None if study.sections is None else study.sections.set_index("section").get("label")
        chorus = None if labels is None else compare_choruses(labels, measured, models)
        recovered = compare_planted(planted, measured, models) if planted else None
    predictors, log_drift, songs = models.predictors, models.log_drift, models.songs
    with stage("Checking the fit"):
        checks, halves = check_fit(trials, measured.drift, seed=seed), reliability(trials, seed=seed)
    predictions = study.predictions
    if predictions is not None and not settings.all_trials and "player" in predictions:
        predictions = predictions[~predictions["player"].isin(study.responses.flagged_players)]
    diffusion = None
    if settings.diffusion:
        diffusion = fit_diffusion(trials, all_trials=True, workers=workers, source=source)
    return Findings(
        study=study,
        settings=settings,
        exclusions=exclusions,
        measured=measured,
        audio=audio,
        headline=models,
        symbolic=symbolic,
        ranker=fit_ranker(predictors.scoring, audio.features.values.loc[songs.index], log_drift, songs),
        accuracy=held_out_accuracy(predictors, log_drift, songs, seed=seed),
        checks=checks,
        split_half=halves,
        stability=bootstrap_songs(predictors, log_drift, songs, settings) if settings.resamples else None,
        diffusion=diffusion,
        profiles=profiles,
        members=describe_members(profiles, players) if profiles and players is not None else None,
        intuition=None if predictions is None else relate_predictions(predictions, measured.drift.sections),
        chorus=chorus,
        planted=recovered,
    )


def _reference_weights(profiles: Profiles | None, settings: Settings, source: str) -> dict[str, float] | None:
    """A song counts in the corpus by the chance that the profile's members know it."""
    if settings.reference_profile is None:
        return None
    count = profiles.songs.shape[1] if profiles else 0
    if not profiles or settings.reference_profile > count:
        raise InputError(
            f"{source}: there is no listener profile {settings.reference_profile}; the study has {count}"
        )
    return {
        str(song): chance for song, chance in profiles.songs.iloc[:, settings.reference_profile - 1].items()
    }
