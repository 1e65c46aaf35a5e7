import pytest

from analysis.files.errors import InputError
from hooked.experiments.design import design_of
from hooked.experiments.models import Experiment, Translation
from hooked.experiments.operations import add_songs, clone, set_status
from hooked.experiments.presets import PRESETS, create_from_preset
from hooked.jobs.models import Job
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song

pytestmark = pytest.mark.django_db


@pytest.fixture
def draft():
    add_songs("study", [make_song()])
    return set_parameters("study", {"contact": "lab@example.org"})


def test_only_a_real_change_to_a_running_experiment_makes_a_version(draft):
    set_parameters("study", {"mute_s": 3})
    assert not draft.versions.exists()
    set_parameters("study", {"status": "open"})
    for values in (
        {"mute_s": "3"},
        {"colour": "#000000"},
        {"status": "paused"},
        {"mute_s": 2},
        {"mute_s": 3},
    ):
        set_parameters("study", values)
    add_songs("study", draft.songs.all())
    add_songs("study", [make_song()])
    designs = [version.design for version in draft.versions.all()]
    assert [(d["parameters"]["mute_s"], len(d["songs"])) for d in designs] == [(3, 1), (2, 1), (3, 1), (3, 2)]


def test_opening_has_the_clips_cut(draft):
    assert not Job.objects.exists()
    set_status(draft, "open")
    assert Job.objects.get().function.endswith(".warm")


def test_an_experiment_with_nothing_to_deal_cannot_open(draft):
    experiment = set_parameters("study", {"offset_s": 120})
    with pytest.raises(InputError, match=r"None of its 3 sections can be dealt.*no room"):
        set_status(experiment, "open")
    assert experiment.status == Experiment.objects.get().status == "draft"


def test_what_has_been_open_is_never_a_draft_again(draft):
    set_status(draft, "open")
    with pytest.raises(InputError, match="status"):
        set_status(draft, "draft")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_opens_and_its_clone_is_a_draft_of_the_same_design(draft, preset):
    experiment = create_from_preset(preset, "study")
    Translation.objects.create(experiment=experiment, language="nl", original="a", text="b")
    for part in [*experiment.factor_levels.all(), *experiment.questions.all()]:
        part.full_clean()
    design = design_of(experiment)
    set_status(experiment, "open")
    copy = clone(experiment, "copy")
    assert (copy.status, design_of(copy), design_of(experiment)) == ("draft", design, design)
    with pytest.raises(InputError, match="already"):
        create_from_preset(preset, "copy")
    with pytest.raises(InputError, match="already exists"):
        clone(experiment, "copy")
