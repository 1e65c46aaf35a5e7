"""What an admin or a command does to an experiment. Bad input raises `InputError` and changes nothing."""

import datetime
import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.core import signing
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models, transaction

from analysis.files.errors import InputError
from hooked.catalogue.models import Song
from hooked.experiments.checklist import checklist
from hooked.experiments.conditions import check_design
from hooked.experiments.design import current_consent, current_version
from hooked.experiments.models import Experiment
lazy from hooked.catalogue.cutting import warm_later
lazy from hooked.catalogue.excerpts import Choice
lazy from hooked.experiments.playable import as_fates, excerpts_of

SETTABLE = frozendict(
    {
        field.name: field
        for field in Experiment._meta.fields
        if field.editable and not field.primary_key and field.name not in ("slug", "logo")
    }
)
PREVIEW_LIFETIME = datetime.timedelta(hours=12)
_BOOLEANS = frozendict(
    dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
)


@contextmanager
def _as_input_error(slug: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        name, messages = next(iter(error.update_error_dict({}).items()))
        place = "" if name == NON_FIELD_ERRORS else f", {name}"
        cause = " ".join(messages[0].messages[0].split())
        raise InputError(f"experiment {slug}{place}: {cause}") from error


def create(slug: str, **fields: Any) -> Experiment:
    """A new draft."""
    experiment = Experiment(slug=slug, **fields)
    with _as_input_error(slug):
        experiment.full_clean(exclude=["logo"])
    experiment.save()
    return experiment


def add_songs(slug: str, songs: Iterable[Song]) -> Experiment:
    """Add the songs to the experiment, which is made if need be. Adding one again changes nothing."""
    with transaction.atomic():
        experiment = Experiment.objects.filter(slug=slug).first() or create(slug)
        experiment.songs.add(*songs)
    if experiment.status != Experiment.Status.DRAFT:
        settle(experiment)
    return experiment


def set_status(experiment: Experiment, status: str) -> list[str]:
    """Open, pause or close. Opening returns what the checklist advises, or raises for what it requires."""
    return change(experiment, {"status": status})


def found_or_new(slug: str) -> Experiment:
    """A new one is not saved until it is changed."""
    return Experiment.objects.filter(slug=slug).first() or Experiment(slug=slug)


def change(experiment: Experiment, values: Mapping[str, Any]) -> list[str]:
    """Check and save the values. Returns the warnings that an open experiment's admin should see."""
    slug, status_before = experiment.slug, experiment.status
    try:
        with _as_input_error(slug):
            for name, value in values.items():
                setattr(experiment, name, _parsed(name, value))
            experiment.full_clean(exclude=["logo"])
            if experiment.pk:
                check_design(experiment, experiment.factor_levels.all())
            if experiment.status == Experiment.Status.DRAFT != status_before:
                raise ValidationError({"status": "It has been open, so it can be paused but not be a draft."})
            # Choosing excerpts can take seconds, so it is done before any write, not in a transaction.
            choices = excerpts_of(experiment) if experiment.pk else []
            advice = _check_open(experiment, choices, opening=values.get("status") == "open")
    except InputError:
        experiment.status = status_before
        raise
    experiment.save(update_fields=list(values) if experiment.pk else None)
    settle(experiment, choices)
    return advice


def _parsed(name: str, value: Any) -> Any:
    if name not in SETTABLE:
        similar = difflib.get_close_matches(name, SETTABLE, n=1)
        hint = f"did you mean {similar[0]}?" if similar else "`hooked experiment SLUG` lists them."
        raise ValidationError({name: f"There is no such parameter; {hint}"})
    field = SETTABLE[name]
    if isinstance(value, str) and isinstance(field, models.BooleanField):
        value = _BOOLEANS.get(value.lower(), value)
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # an argument that was not UTF-8
    return None if value == "" and field.null else value


def _check_open(experiment: Experiment, choices: list[Choice], *, opening: bool) -> list[str]:
    if experiment.status != Experiment.Status.OPEN:
        return []
    if not experiment.pk:
        raise ValidationError("It cannot open. It has no songs.")
    unmet = [item for item in checklist(experiment, as_fates(choices)) if not item.ok]
    blocking = [item.text for item in unmet if item.blocking]
    if blocking and opening:
        raise ValidationError(f"It cannot open. {' '.join(blocking)}")
    return [item.text for item in unmet] if opening else blocking


def settle(experiment: Experiment, choices: list[Choice] | None = None) -> None:
    """After a change: record the new version and wording of consent, and have the clips cut ahead of play."""
    current_version(experiment)
    current_consent(experiment)
    if experiment.status == Experiment.Status.OPEN:
        warm_later(excerpts_of(experiment) if choices is None else choices)


@transaction.atomic
def clone(experiment: Experiment, slug: str) -> Experiment:
    """A draft with the same design, songs and look, and none of the players or researchers."""
    fields = {
        name: getattr(experiment, name) for name in SETTABLE if name not in ("status", "completion_url")
    }
    copy = create(slug, logo=experiment.logo.name, **fields)
    copy.songs.set(experiment.songs.all())
    for parts in (experiment.factor_levels, experiment.questions, experiment.translations):
        for part in parts.all():
            part.pk, part.experiment = None, copy
            part.save(force_insert=True)
    return copy


def preview_url(experiment: Experiment) -> str:
    """Where to play it, whatever its status, without any answer being stored."""
    return f"{experiment.get_absolute_url()}?preview={signing.dumps(experiment.pk, salt='preview')}"


def may_preview(experiment_id: int, key: str) -> bool:
    try:
        return bool(signing.loads(key, salt="preview", max_age=PREVIEW_LIFETIME) == experiment_id)
    except signing.BadSignature:
        return False
