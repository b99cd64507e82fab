"""What the detector sees, whom it blames and what it says."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, ks_2samp

from driftsift import DriftDetector, InputError, compare
from driftsift.drift.compare import binning, permutation, swap_scores
from driftsift.drift.compare.binning import BINS, MISSING
from driftsift.drift.compare.marginal import more_gaps

# Few false alarms, so that one draw can be held to the exact answer.
STRICT = {"alpha": 0.005}

FAULTS = {
    "location": lambda x, rng: x + 1,
    "spread": lambda x, rng: x * 2.2,
    "dependence": lambda x, rng: rng.permutation(x),
    "missing": lambda x, rng: x.mask(rng.random(len(x)) < 0.3),
    "stuck": lambda x, rng: 0.1,
}


@pytest.mark.parametrize("sizes", [(1000, 100), (400, 400), (200, 3000), (20_000, 5000)])
@pytest.mark.parametrize("change", FAULTS)
def test_the_changed_column_is_named_and_its_neighbours_are_not(related, rng, change, sizes):
    old, new = map(related, sizes)
    report = compare(old, new.assign(b=FAULTS[change](new.b, rng)), **STRICT)
    assert (report.drifted, report.swaps) == (["b"], [])
    assert report.table.change["b"] == change


def test_a_change_of_shape_alone(rng):
    two_humps = rng.choice([-0.9, 0.9], 300) + rng.normal(0, 0.19**0.5, 300)
    assert compare(rng.normal(size=2000), two_humps).drifted == [0]


def test_a_few_wild_values(rng):
    assert compare(rng.normal(size=2000), [*rng.normal(size=185), *[-999] * 15]).drifted == [0]


@pytest.mark.parametrize("link", [np.square, lambda x: np.sin(3 * x)])
def test_a_relation_with_no_trend(rng, link):
    x = rng.normal(size=2100)
    table = pd.DataFrame({"x": x, "y": link(x) + rng.normal(0, 0.1, 2100), "z": link(x) + 1})
    new = table[2000:].assign(x=rng.permutation(x[2000:]))
    assert compare(table[:2000], new, **STRICT).drifted == ["x"]


def test_a_category_cut_loose_from_the_rest(related, rng):
    table = related(1100)
    table["band"] = np.array(list("qzbkma"))[pd.qcut(table.a + table.b, 6, labels=False)]
    new = table[1000:].assign(band=rng.permutation(table.band[1000:]))
    assert compare(table[:1000], new, **STRICT).drifted == ["band"]


def test_a_relation_that_reverses_between_tables_of_one_size(related):
    new = related(300)
    report = compare(related(300), new.assign(b=-new.b), **STRICT)
    assert report.drifted == ["b"]
    assert report.table.reason["b"].endswith(("to a", "to c"))


def test_several_changes_at_once(related, rng):
    old, new = (related(rows).assign(f=lambda t: t.d + t.e) for rows in (2000, 200))
    new = new.assign(a=rng.permutation(new.a), d=rng.permutation(new.d), c=new.c + 3)
    old["g"], new["g"] = (t.b + rng.normal(0, 0.3, len(t)) for t in (old, new))
    assert compare(old, new, **STRICT).drifted == ["a", "c", "d"]


@pytest.mark.parametrize("sizes", [(1000, 50), (300, 300), (300, 2000)])
def test_a_swap_that_leaves_every_distribution_alone(related, sizes):
    old, new = map(related, sizes)
    report = compare(old, new.assign(a=new.d, d=new.a), **STRICT)
    assert (report.drifted, report.swaps) == (["a", "d"], [("a", "d")])


def test_swaps_of_categories_and_across_kinds(rng):
    table = pd.DataFrame(
        {
            "size": rng.normal(size=400),
            "town": rng.choice(["Ayr", "Ely", "Rye"], 400),
            "home": rng.choice(["yes", "no"], 400, p=[0.9, 0.1]),
            "away": rng.choice(["yes", "no"], 400, p=[0.2, 0.8]),
        }
    )
    new = table[300:].set_axis(["town", "size", "away", "home"], axis=1)
    assert compare(table[:300], new).swaps == [("size", "town"), ("home", "away")]


def test_two_shares_that_cross_are_a_swap_only_if_their_relations_cross_too(rng):
    def table(first, second):
        x, y = rng.random((2, 2000))
        return pd.DataFrame({"x": x, "y": y, "a": x < first, "b": y < second})

    old, new = table(0.2, 0.4), table(0.2, 0.4)
    assert compare(old, table(0.4, 0.2)).swaps == []
    assert compare(old, new.assign(a=new.b, b=new.a)).swaps == [("a", "b")]


def test_two_shifts_are_not_a_swap(rng):
    old, new = rng.normal([0, 5], 1, (500, 2)), rng.normal([5, 10], 1, (100, 2))
    report = compare(old, new)
    assert (report.drifted, report.swaps) == ([0, 1], [])


@pytest.mark.parametrize(
    ("convert", "words"),
    [
        (lambda x: x * 1000, "multiplied by 1,000"),
        (lambda x: (x / 2.54).round(2), "inches and centimetres"),
        (lambda x: x * 1.8 + 32, "Celsius became Fahrenheit"),
        (lambda x: x + 20, "the mean rose"),
        (lambda x: x * 7, "the mean rose"),
    ],
)
def test_a_unit_is_named_only_if_undoing_it_fits(rng, convert, words):
    old, new = (rng.normal(20, 4, rows).round() for rows in (500, 100))
    assert words in compare(old, convert(new)).table.reason[0]


def test_small_changes_in_thousands_of_levels(rng):
    levels = np.array([f"n{i}" for i in range(3000)])
    shares = np.tile([0.7, 1.3], 1500) / 3000
    old, new = rng.choice(levels, 40_000), rng.choice(levels, 40_000, p=shares)
    assert compare(old, new).drifted == [0]


def test_p_values_get_small_among_hundreds_of_columns(rng):
    common = np.tile(rng.normal(size=(400, 100)), 3)
    table = common + 0.3 * rng.normal(size=common.shape)
    table[300:, 7] += 2
    table[300:, 150] = rng.permutation(table[300:, 150])
    report = compare(table[:300], table[300:], **STRICT)
    assert report.drifted == [7, 150]
    assert report.table.p_value[7] < 1e-6
    assert report.table.p_value[150] < 2e-4  # the floor of 10,000 permutations


def test_the_seed_decides_the_answer(related):
    old, new = related(300), related(40)
    first, again, other = (compare(old, new, seed=seed).to_dict() for seed in (1, 1, 2))
    assert first == again != other


def test_the_detector_keeps_its_own_reference(related):
    old, new = related(300), related(40).assign(a=5)
    detector = DriftDetector(alpha=0.01, ignore=["e"])
    with pytest.raises(InputError, match="fit"):
        detector.test(new)
    expected = compare(old, new, alpha=0.01, ignore=["e"]).to_dict()
    detector.fit(old)
    old.loc[:, "a"] = 5
    assert detector.test(new).to_dict() == expected


def test_the_papers_rule(related):
    old, new = related(400), related(100)
    new = new.assign(a=new.a + 1, b=new.b.mask(new.index < 50), c=np.nan)
    table = compare(old, new, method="ks").table
    for name in "abde":
        expected = ks_2samp(old[name], new[name].dropna())
        assert table.effect[name] == pytest.approx(expected.statistic)
        assert table.p_value[name] == pytest.approx(expected.pvalue, abs=0.03)
    assert table.verdict[["a", "c"]].tolist() == ["drifted", "not testable"]


def test_names_and_values_stay_text():
    old, new = (pd.DataFrame({"<script>": [word] * 20, 7: np.nan}) for word in ("a", "<b>"))
    report = compare(old, new.assign(**{"<i>": 1}))
    assert not any(tag in report._repr_html_() for tag in ("<script>", "<b>", "<i>"))
    saved = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert saved["drifted"] == ["<script>"]
    assert (saved["columns"][1]["name"], saved["columns"][1]["p_value"]) == (7, None)


CELLS = st.sampled_from(
    [
        st.floats(),
        st.floats(-3, 3) | st.none(),
        st.integers(0, 3),
        st.integers(-(2**63), 2**63 - 1),
        st.sampled_from([0.0, -0.0, np.inf, -np.inf, 1e308, -1e308, 5e-324]),
        st.sampled_from(["a", "b", "", "1", "true", "2024-01-01", None, 2.5]),
        st.text(max_size=3),
        st.none(),
    ]
)


@st.composite
def tables(draw, columns):
    rows = draw(st.sampled_from([1, 2, 7, 30]))
    cells = (st.lists(draw(CELLS), min_size=rows, max_size=rows) for _ in range(columns))
    return pd.DataFrame(dict(enumerate(map(draw, cells))))


@pytest.mark.filterwarnings("error")
@given(tables(3), tables(3))
def test_any_tables_give_a_consistent_report(old, new):
    report = compare(old, new)
    tested = report.table.query("verdict != 'not testable'")
    assert tested.p_value.between(0, 1).all()
    assert tested.effect.between(0, 2.001).all()
    assert ((tested.p_value <= 0.05) == (tested.verdict != "no evidence")).all()
    assert {name for pair in report.swaps for name in pair} <= set(report.drifted)
    assert compare(old, old).drifted == []
    for module in (binning, permutation, swap_scores):
        for name, value in vars(module).items():
            assert len(getattr(value, "signatures", ())) <= 1, (name, value.signatures)


def test_the_default_path_imports_nothing_heavy():
    code = (
        "import sys, numpy, driftsift; driftsift.compare(numpy.eye(30), numpy.eye(30));"
        "assert not {'sklearn', 'scipy.stats', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("old", "new"), [(0, 5), (6, 5), (40, 9), (150, 20), (40, 2)])
def test_more_gaps_is_fishers_test(old, new):
    counts = np.zeros((2, BINS))
    counts[:, MISSING], counts[:, 0] = (old, new), (200 - old, 20 - new)
    exact = fisher_exact([[new, 20 - new], [old, 200 - old]], "greater").pvalue
    assert more_gaps(counts)[0] == pytest.approx(exact if new / 20 > old / 200 else 1)


def test_a_few_gaps_show_among_many_rare_levels(rng):
    table = pd.DataFrame(np.where(rng.random((220, 60)) < 0.015, "rare", "usual"))
    old, new = table[:200], table[200:].copy()
    new.iloc[:5, 7] = None
    assert compare(old, new, **STRICT).drifted == [7]


def test_gaps_without_their_companions_show_among_independent_rows(related, rng):
    table = related(620)
    table.loc[rng.random(620) < 0.2, ["a", "b", "c"]] = np.nan
    old, new = table[:600], table[600:].copy()
    new.loc[new.dropna().index[:5], "b"] = np.nan
    assert compare(old, new).drifted == ["b"]
