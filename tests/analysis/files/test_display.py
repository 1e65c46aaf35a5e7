import dataclasses
from typing import get_type_hints

import pandas as pd

import analysis
from analysis.audio.structure import Structure
from analysis.features.measurements import Measurements
from analysis.files.display import Displayed
from analysis.models.graph import Graph
from tests.analysis.models.studies import small_fit


@dataclasses.dataclass(repr=False)
class Result(Displayed):
    table: pd.DataFrame

    def _summary(self):
        return ["a <b> song", "", self.table]


def test_users_text_stays_text():
    result = Result(pd.DataFrame({"<i>": [0.12345]}, ["<script>"]))
    html = result._repr_html_()
    assert all(f"&lt;{tag}&gt;" in html and f"<{tag}>" not in html for tag in ("b", "i", "script"))
    assert repr(result).split() == ["a", "<b>", "song", "<i>", "<script>", "0.123"]


def test_a_long_table_is_cut_and_says_its_size():
    text = repr(small_fit())
    assert text.startswith("LBA of 8,000 trials by 300 players") and "160 rows" in text
    assert len(text.splitlines()) < 20


def test_a_graph_shows_each_edge_once():
    graph = Graph(list("abc"), [("a", "b"), ("b", "c")], [("c", "b")], 0.01, 3)
    assert repr(graph).splitlines()[1:] == ["c → b", "a – b"]


def test_every_result_that_the_package_returns_has_a_summary():
    functions = [each for name in analysis.__all__ if not isinstance(each := getattr(analysis, name), type)]
    results = [get_type_hints(function)["return"] for function in functions]
    for result in filter(dataclasses.is_dataclass, [*results, Structure, Measurements]):
        assert issubclass(result, Displayed) and result.__repr__ is Displayed.__repr__, result
