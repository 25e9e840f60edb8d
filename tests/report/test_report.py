import io
import json
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rfselect
from rfselect import wording
from rfselect.data.record import ReadingRecord
from rfselect.errors import Notice
from rfselect.registry import METHODS as REGISTERED
from rfselect.report import html, kinds
from rfselect.report.plots import images
from rfselect.report.plots.sample_plots import kaplan_meier
from rfselect.report.text import references
from tests.report.examples import CLASSES, NAMES, OUTCOME, Parsed, frame

SAMPLE_PLOTS = ["top_variables", "heat_map"]
METHODS = {
    "calibrated": ({}, ["importance", "leading"], "Benjamini Y, Hochberg Y"),
    "vita": ({"adjust": "by"}, ["importance", "leading"], "Janitza S"),
    "boruta": ({"max_rounds": 20}, ["boxes", "history", "importance"], "Kursa MB"),
    "altmann": ({"permutations": 40, "adjust": "none"}, ["spectrum", "leading"], "Altmann A"),
    "backward_elimination": ({"refit_trees": 50}, ["elimination", "importance", "leading"], "Díaz-Uriarte R"),
    "breiman_cutler": ({}, ["importance", "leading"], "Strobl C, Zeileis A"),
    "ranking": ({}, ["importance", "leading"], "Breiman L"),
}


def select(table, y=None, **fields):
    outcome = {"outcome": OUTCOME} if y is None else {}
    return rfselect.select(table, y, **{"forest": {"trees": 200}, "seed": 1, "threads": 1} | outcome | fields)


def svg_texts(result, name):
    root = ElementTree.fromstring(images.to_svg(result.plot(name)))
    return [element.text for element in root.findall(".//{*}text")]


def normal_scores(values):
    return stats.norm.ppf((stats.rankdata(values) - 0.5) / len(values))


def level_of(chart, label):
    """The height of the line that the legend gives this label."""
    assert label in [text.get_text() for text in chart.legends[0].texts]
    (line,) = (line for line in chart.axes[0].lines if line.get_linestyle() == ":")
    return line.get_ydata()[0]


@pytest.fixture(scope="module")
def result():
    return select(frame())


@pytest.mark.parametrize("method", REGISTERED)
def test_each_method_has_its_plots_and_its_sources(method):
    options, plots, source = METHODS[method]
    stored = select(frame(), method={"name": method, **options}).to_bytes()
    result = rfselect.InteractiveResult.from_bytes(stored)
    report = Parsed(result.report())
    shared = [*SAMPLE_PLOTS[: 1 if method == "ranking" else 2], "volcano", "samples"]
    assert report.ids("figure") == result.plots == plots + shared
    assert OUTCOME in report.texts["h1"][0]
    assert set(result.selected) <= set(report.texts["td"])
    assert any(entry.startswith(source) for entry in report.texts["li"])
    paragraph = kinds.methods_paragraph(result)
    assert len(re.findall(r"\w\.? (?:19|20)\d\d[;)]", paragraph)) >= len(references.cited_in(paragraph))
    for citation in re.findall(r"[(;] ?([A-Z][^();]+ \d{4})(?=[;)])", paragraph):
        assert citation in references.REFERENCES


def test_names_appear_as_typed_in_the_text_and_in_every_plot(result):
    assert set(result.selected) == set(NAMES)
    report = Parsed(result.report())
    assert report.texts["h1"] == [f"5 of 60 variables are related to “{OUTCOME}”."]
    assert set(NAMES) <= set(report.texts["td"])
    assert not {"img", "b", "i", "script"} & {tag for tag, _ in report.tags}
    assert set(NAMES) <= set(svg_texts(result, "leading"))
    for name in SAMPLE_PLOTS:
        assert {*NAMES, *CLASSES} <= set(svg_texts(result, name))


def test_the_report_needs_nothing_but_itself(result, tmp_path):
    result.report(tmp_path / "report.html")
    report = Parsed((tmp_path / "report.html").read_text(encoding="utf-8"))
    ids = [attributes["id"] for _, attributes in report.tags if "id" in attributes]
    assert len(ids) == len(set(ids))
    for _, attributes in report.tags:
        assert "style" not in attributes
        for name in {"src", "href", "xlink:href"} & set(attributes):
            assert attributes[name].startswith("data:") or attributes[name].removeprefix("#") in ids


def test_the_printed_spec_repeats_the_run(result):
    spec = json.loads(Parsed(result.report()).texts["pre"][0])
    assert spec == result.run.spec
    pd.testing.assert_frame_equal(rfselect.select(frame(), **spec).variables, result.variables)


def test_the_cut_off_parts_the_selected_from_the_rest(result):
    level = level_of(result.plot("importance"), "Cut-off")
    assert ((result.table["importance"] > level) == result.table["selected"]).all()


def test_nothing_selected_says_what_could_have_shown():
    result = select(frame().drop(columns=NAMES))
    assert result.selected == []
    report = Parsed(result.report())
    assert report.texts["h1"][0].startswith("Among 55 variables, none shows a relation")
    assert "A shift of about 1.1 standard deviations" in " ".join(report.texts["p"])
    assert "heat_map" not in result.plots
    assert level_of(result.plot(), "Cut-off for a lone marker") >= result.table["importance"].max()


@pytest.mark.parametrize(
    "method", [{"name": "boruta", "max_rounds": 3}, {"name": "altmann", "permutations": 5}]
)
def test_a_method_that_was_cut_short_does_not_deny_a_relation(method):
    overview = kinds.overview(select(frame(), method=method))
    assert "could not settle" in overview.headline
    assert "no finding" in overview.meaning


@pytest.mark.parametrize(
    ("fields", "drawn"),
    [
        ({}, "63.2% of the samples without"),
        (
            {"forest": {"trees": 50, "balance": True}},
            "equally many samples from each class (63.2% of the smallest)",
        ),
        ({"method": "ranking", "importance": "holdout_permutation"}, "63.2% of the samples in its half"),
    ],
)
def test_the_methods_paragraph_says_what_a_tree_drew(fields, drawn):
    assert f"A tree drew {drawn}" in kinds.methods_paragraph(select(frame(), **fields))


def test_close_values_that_are_drawn_as_levels_keep_their_own_labels():
    table = frame().assign(lot=10_000_000 + np.arange(60) % 2)
    assert {"10000000", "10000001"} <= set(svg_texts(select(table, include=["lot"]), "top_variables"))


def test_one_long_level_is_stored_once():
    table = frame().assign(site=np.resize(["a", "b" * 100_000], 60))
    assert len(select(table).to_bytes()) < 1_000_000


def test_warnings_come_before_the_first_plot():
    result = select(frame(), method="breiman_cutler")
    skipped = Notice(code="read", detail="A <line> was skipped.")
    result.run.reading = ReadingRecord(format="table", normalize="none", warnings=[skipped])
    report = html.render(result, {"Data": "<u>.csv"})
    opening = report[: report.index("<figure")]
    for text in ("A &lt;line&gt; was skipped.", "power depends on the number of trees", "&lt;u&gt;.csv"):
        assert text in opening


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_each_task_shows_categories_gaps_and_extreme_values(task):
    table = frame(variables=8)
    high = (table.pop(OUTCOME) == CLASSES[1]).to_numpy()
    table["site"] = np.where(high, "$左$", np.resize(["<a>", "<a>", *"bbccddeeffgg"], len(high)))
    table["huge"] = table.pop(NAMES[0]) * 1e200
    table = table.drop(columns=NAMES[3:])
    table[NAMES[2]] = np.exp(2 * table[NAMES[2]]).round()
    table.iloc[::7, 0] = np.nan
    amount = np.where(high, 10, 30) + np.arange(len(high)) / 10
    y = {"classification": high, "regression": amount, "survival": (amount, np.arange(len(high)) % 5 > 0)}[
        task
    ]
    result = select(table, y)
    assert {"huge", NAMES[1]} <= set(result.selected)
    assert {"site", "$左$"} <= set(svg_texts(select(table, y, method="ranking"), "top_variables"))
    axes = result.plot("heat_map").axes[0]
    cells = axes.images[0].get_array()
    assert cells.mask.sum() == table.iloc[:, 0].isna().sum()
    for label, row in zip(axes.texts, cells, strict=True):
        assert np.allclose(
            np.sort(row.compressed()), np.sort(normal_scores(table[label.get_text()].dropna()))
        )
    assert Parsed(result.report()).ids("figure") == result.plots


def test_the_heat_map_labels_its_own_rows_and_keeps_classes_together(result):
    axes, table = result.plot("heat_map").axes[0], frame()
    for label, row in zip(axes.texts, axes.images[0].get_array(), strict=True):
        scores = normal_scores(table[label.get_text()])
        for name, own in zip(result.figures["classes"], np.split(row, 2), strict=True):
            assert np.allclose(np.sort(own), np.sort(scores[table[OUTCOME] == name]))


@pytest.mark.parametrize("method", ["calibrated", "boruta", "backward_elimination", "ranking"])
def test_a_lone_variable_has_a_report(method):
    result = select(frame()[[NAMES[0], OUTCOME]], method=method, forest={"trees": 50})
    assert NAMES[0] in Parsed(result.report()).texts["text"]


def test_control_characters_and_long_names_do_not_break_a_report():
    odd = {NAMES[0]: "bell\x07\nline\u202e", NAMES[1]: "x" * 3000 + "_end"}
    result = select(frame().rename(columns=odd))
    texts = svg_texts(result, "leading")
    assert "bell\\u0007\\nline\\u202e" in texts
    assert any(text.endswith("_end") and len(text) < 100 for text in texts)
    assert not re.search("[\x07\u202e]", result.report())


def test_a_report_stays_small_with_330_000_variables_and_many_selected():
    small = select(frame(samples=72, variables=400))
    copies = 330_000 // 400
    table = {name: np.tile(column, copies) for name, column in small.table.items()}
    table["name"] = np.array([f"cg{number:08}" for number in range(330_000)], object)
    table["rank"] = stats.rankdata(-table["importance"], "ordinal").astype(float)
    document = small.document.model_copy(deep=True)
    document.selected, document.run.variables.used = table["name"][table["selected"]].tolist(), 330_000
    document.run.spec["exclude"] = table["name"].tolist()
    assert len(document.selected) > 4000
    assert len(rfselect.InteractiveResult(document, table, small.figures).report().encode()) < 3_000_000


def test_plots_keep_their_style_whatever_the_users_settings(result):
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        saved = io.StringIO()
        result.plot("leading").savefig(saved, format="svg")
        assert matplotlib.rcParams["text.usetex"]
    assert NAMES[2] in saved.getvalue()


def test_a_png_takes_each_letter_from_a_font_that_has_it(result):
    from matplotlib import font_manager

    def has(font):
        return "Last Resort" not in font.name and font_manager.get_font(font.fname).get_char_index(ord("基"))

    chart = result.plot("leading")
    (label,) = (text for text in chart.axes[0].texts if text.get_text() == NAMES[3])
    having = {font.name for font in font_manager.fontManager.ttflist if has(font)}
    assert bool(having & set(label.get_fontfamily())) == bool(having)
    assert images.to_png(chart).startswith(b"\x89PNG")


def test_an_unknown_plot_names_the_known_ones(result):
    with pytest.raises(rfselect.InputError, match=r"no plot 'boxes'.*'heat_map'"):
        result.plot("boxes")


def test_a_notebook_shows_the_answer(result):
    assert "5 of 60 variables" in repr(result)
    shown = Parsed(result._repr_html_())
    assert set(NAMES) <= set(shown.texts["td"])
    assert "img" not in {tag for tag, _ in shown.tags}
    assert "Cut-off" in result.plot()._repr_svg_()


@given(st.lists(st.tuples(st.integers(1, 8), st.booleans()), min_size=1, max_size=30))
def test_survival_curves_agree_with_scipy(samples):
    time, event = map(np.array, zip(*samples, strict=True))
    times, shares = kaplan_meier(time.astype(float), event)
    expected = stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf
    assert np.allclose(shares, expected.evaluate(times))


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_printable_json_keeps_its_meaning_and_is_valid_in_xml(text):
    assert json.loads(wording.printable(json.dumps(text, ensure_ascii=False))) == text
    element = ElementTree.Element("text")
    element.text = wording.printable(text)
    assert (ElementTree.fromstring(ElementTree.tostring(element)).text or "") == element.text


def test_an_adjusted_analysis_says_so_and_plots_the_adjusted_outcome():
    rng = np.random.default_rng(0)
    subject, X = np.arange(60) // 3, rng.normal(size=(60, 5))
    y = 100 * subject + X[:, 0]
    result = select(X, y, groups=subject)
    centred = y - np.median(y.reshape(20, 3), axis=1)[subject]
    assert result.figures["shown_outcome"] == pytest.approx(np.sort(centred - centred.mean() + y.mean()))
    assert "outcome was centred on each subject" in result.report()
