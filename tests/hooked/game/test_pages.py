import pytest

from hooked.experiments.operations import add_songs
from hooked.game.pages import ink_on
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song


@pytest.fixture
def study(db):
    add_songs("study", [make_song()])
    set_parameters("study", {"status": "open", "contact": "lab@example.org", "title": "</script><b>"})


@pytest.mark.parametrize(
    ("query", "accepted", "language"),
    [
        ("", "pt-BR", "pt"),
        ("", "zh-CN", "zh-hans"),
        ("", "fr", "en"),
        ("?lang=nl", "tr", "nl"),
        ("?lang=x", "tr", "tr"),
    ],
)
def test_the_language_is_the_chosen_one_else_the_browsers(study, client, query, accepted, language):
    response = client.get(f"/play/study/{query}", headers={"Accept-Language": accepted})
    assert f'<html lang="{language}">' in response.text
    assert ("Do you know this song?" in response.text) == (language == "en")


def test_an_experiments_text_stays_text(study, client):
    assert "</script><b>" not in client.get("/play/study/").text


def test_a_draft_looks_like_no_experiment(db, client):
    add_songs("draft", [])
    draft, nothing = client.get("/play/draft/"), client.get("/play/nothing/")
    assert (draft.status_code, draft.text) == (404, nothing.text)


# #767676 is the lightest grey on which white reaches 4.5 to 1; black is already slightly better there.
@pytest.mark.parametrize(
    ("colour", "ink"), [("#747474", "#fff"), ("#767676", "#000"), ("#0000FF", "#fff"), ("#00ff00", "#000")]
)
def test_ink_contrasts_with_any_colour(colour, ink):
    assert ink_on(colour) == ink
