"""Plots show the tables' numbers, and stay readable."""

import itertools

import numpy as np
import optbin
import polars as pl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from pytest import approx
from support import S, rows

pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def wide():
    random = np.random.default_rng(0)
    y = random.random(600) < 0.3
    names = [f"_a feature with a name that goes on and on, $number_{at}$" for at in range(200)]
    data = pl.DataFrame({name: random.normal(y * at / 100) for at, name in enumerate(names)})
    data = data.with_columns(y=y, month=np.arange(600) % 24)
    return optbin.obwoe(data, "y", names), data


def assert_readable(ax):
    """No tick label is cut off, and none that is level or upright overlaps its neighbour."""
    ax.figure.canvas.draw()
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        labels = [label for at, label in ticks if low <= at <= high]
        boxes = [label.get_window_extent() for label in labels]
        assert all(
            ax.figure.bbox.padded(1).contains(*point) for b in boxes for point in b.corners()
        )
        if labels[0].get_rotation() in (0, 90):
            assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
    assert ax.bbox.height > 0.3 * ax.figure.bbox.height


@pytest.mark.parametrize("metric", ["woe", "event_rate"])
def test_bins_show_the_table_on_the_given_axes(metric):
    model = optbin.obwoe(rows(S), "y", special_values=[-999, -888])
    table, figure = model.table(), Figure()
    ax = figure.subplots()
    assert model.plot("x", metric, ax=ax) is ax
    heights = [[bar.get_height() for bar in bars] for bars in ax.containers]
    assert heights == [table["count"].to_list(), table["count_pos"].to_list()]
    joined, apart = figure.axes[1].lines[:2]
    assert [*joined.get_ydata(), *apart.get_ydata()] == table[metric].to_list()
    assert [bool(bar.get_hatch()) for bar in ax.containers[0]] == [False] * 3 + [True] * 3
    assert pyplot.get_fignums() == []


def test_thirty_long_labels_with_dollar_signs_stay_text():
    levels = [f"${at}_\\frac$ and then a label that is far too long to show" for at in range(30)]
    data = rows({level: (5 + at, 40) for at, level in enumerate(levels)}).rename({"x": "$\\x$"})
    ax = optbin.from_bins(data, "y", groups={"$\\x$": levels}).plot("$\\x$")
    assert_readable(ax)
    assert len({label.get_text() for label in ax.get_xticklabels()}) == 30


def test_classes_differ_by_more_than_colour():
    random = np.random.default_rng(0)
    y = random.integers(0, 9, 3000)
    binning = optbin.bin_feature(
        random.normal(y), [f"$\\{k}$" for k in y], target_type="multiclass"
    )
    ax = binning.plot()
    assert_readable(ax)
    lines = ax.figure.axes[1].lines[:18:2]
    assert len({line.get_marker() for line in lines}) == 9
    assert list(lines[8].get_ydata()) == binning.table()["woe_$\\8$"].to_list()


def test_a_continuous_target_shows_its_mean():
    binning = optbin.bin_feature(
        np.arange(400) % 4, np.arange(400) % 4 * 2.5, target_type="continuous"
    )
    assert (
        list(binning.plot("mean").figure.axes[1].lines[0].get_ydata())
        == binning.table()["mean"].to_list()
    )
    with pytest.raises(ValueError, match="continuous target; choose one of woe, mean"):
        binning.plot("event_rate")


@pytest.mark.parametrize(("top", "shown"), [(30, 30), (None, 200)])
def test_the_iv_ranking_of_200_features(wide, top, shown):
    ax = optbin.plots.iv(wide[0], top=top)
    assert_readable(ax)
    ranked = wide[0].summary()["total_iv"].sort(descending=True)
    assert [bar.get_width() for bar in ax.containers[0]] == ranked[:shown].to_list()
    assert ("top 30 of 200" in ax.get_title("left")) == (top == 30)


def test_stability_is_a_heat_map_of_many_features_and_lines_of_few(wide):
    model, data = wide
    table = model.stability(data, "month")
    ax = optbin.plots.stability(table)
    assert_readable(ax)
    worst = table.filter(feature=table["feature"][table["psi"].arg_max()])
    assert ax.images[0].get_array().shape == (30, 24)
    assert ax.images[0].get_array()[0].tolist() == worst["psi"].to_list()
    ax = optbin.plots.stability(table.to_pandas(), "event_rate", feature=model.features[:3])
    assert_readable(ax)
    assert len(ax.get_legend().get_texts()) == 3
    assert list(ax.lines[0].get_ydata()) == table["event_rate"][:24].to_list()


def test_stability_of_one_features_bins(wide):
    model, data = wide
    table, name = model.stability(data, "month", bins=True), model.features[-1]
    ax = optbin.plots.stability(table, "share", feature=name)
    assert sum(line.get_ydata() for line in ax.lines) == approx(np.ones(24))
    with pytest.raises(ValueError, match="one feature"):
        optbin.plots.stability(table)
    with pytest.raises(ValueError, match="no feature `x`"):
        optbin.plots.stability(table, feature="x")


def test_engines_are_compared_on_the_features_that_they_take():
    table = pl.DataFrame(
        [
            ("x", "both", 5, 0.5, 0.3, 0.001),
            ("z", "both", 5, 0.2, 0.1, 0.001),
            ("x", "numbers only", 3, 0.44, 0.4, 0.002),
        ],
        schema=["feature", "algorithm", "n_bins", "iv", "held_out_iv", "seconds"],
        orient="row",
    )
    ax = optbin.plots.comparison(table)
    assert_readable(ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["numbers only", "both"]
    assert [list(line.get_xdata()) for line in ax.lines] == [approx([1.1, 1.4]), approx([1, 0.8])]
