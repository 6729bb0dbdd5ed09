import pickle

import numpy as np
import pytest

import rkpd
from reference import confidence as reference
from reference import density as dense

BOOTSTRAPS = ["stabilized", "sup", "bottleneck"]
FILTERS = [rkpd.robust_kde, rkpd.kde, rkpd.kernel_distance, rkpd.dtm]
GRID = rkpd.Grid((-4, -4), (0.2, 0.2), (41, 41))


def ring(seed=0, n=1000, clutter=300):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi, n)
    signal = np.c_[np.cos(angle), np.sin(angle)] * rng.normal(2, 0.12, (n, 1))
    return np.r_[signal, rng.uniform(-3.5, 3.5, (clutter, 2))]


def counts(f, **options):
    kept = f.diagram(options.get("grid")).significant(f.confidence_band(seed=0, **options))
    return [len(kept[dim]) for dim in kept.dims]


def width(band, dim=0):
    return float(band.threshold(0, dim)) / 2


@pytest.mark.parametrize("method", BOOTSTRAPS)
@pytest.mark.parametrize("fit", FILTERS)
def test_a_ring_has_one_loop(fit, method):
    components, loops = counts(fit(ring(n=3000)), method=method, resamples=39)
    assert loops == 1
    # The bottleneck bootstrap often takes a ridge's bumps for components.
    assert components == 1 or method == "bottleneck"


@pytest.mark.parametrize(
    "options",
    [
        {"loss": rkpd.Hampel(quantiles=(0.7, 0.9, 0.95))},
        {"loss": rkpd.Hampel(knots=(0.9, 1.1, 1.2))},
        {"loss": rkpd.Cauchy()},
        {"kernel": "matern32"},
    ],
    ids=repr,
)
@pytest.mark.parametrize("grid", [None, GRID])
def test_other_fits_find_the_loop(options, grid):
    assert counts(rkpd.robust_kde(ring(), **options), resamples=19, grid=grid)[1] == 1


@pytest.mark.parametrize("k", [None, 5])
def test_featureless_clouds_seldom_show_a_loop(k):
    alarms = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(500, 2)) if seed % 2 else rng.uniform(size=(500, 2))
        f = rkpd.robust_kde(points, bandwidth=k and rkpd.knn_bandwidth(points, k))
        alarms += counts(f, resamples=39) != [1, 0]
    assert alarms <= 3


@pytest.mark.parametrize(
    "fit",
    [
        lambda x, w: rkpd.kde(x, bandwidth=0.4, sample_weight=w),
        lambda x, w: rkpd.robust_kde(
            x, bandwidth=0.4, loss=rkpd.Hampel(quantiles=(0.5, 0.9, 0.95)), sample_weight=w
        ),
        lambda x, w: rkpd.robust_kde(x, bandwidth=0.4, sample_weight=w),
        lambda x, w: rkpd.dtm(x, mass=0.1, sample_weight=w),
    ],
    ids=["kde", "recipe", "default", "dtm"],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_sup_band_matches_a_plain_bootstrap(fit, weighted):
    points = ring(n=500, clutter=150)
    mass = np.random.default_rng(1).exponential(size=len(points)) if weighted else np.ones(len(points))
    errors = reference.resampled_errors(
        lambda w: fit(points, w).on_grid(GRID), mass, lambda a, b: np.abs(a - b).max(), 120
    )
    for grid in (GRID, None):
        band = fit(points, mass).confidence_band(0.3, 0, method="sup", resamples=200, grid=grid)
        assert width(band) == pytest.approx(np.quantile(errors, 0.7), rel=0.15)


def test_bottleneck_band_matches_a_plain_bootstrap():
    points = ring(n=500, clutter=150)
    errors = reference.resampled_errors(
        lambda w: rkpd.kde(points, bandwidth=0.4, sample_weight=w).diagram(GRID),
        np.ones(len(points)),
        lambda a, b: [rkpd.bottleneck(a, b, dim) for dim in a.dims],
        300,
    )
    band = rkpd.kde(points, bandwidth=0.4).confidence_band(
        0.3, 0, method="bottleneck", resamples=300, grid=GRID
    )
    assert [width(band, 0), width(band, 1)] == pytest.approx(np.quantile(errors, 0.7, axis=0), rel=0.15)


def test_stabilized_band_matches_a_plain_bootstrap():
    points, grid = ring(), rkpd.Grid((-5, -5), (0.1, 0.1), (101, 101))
    f = rkpd.kde(points, bandwidth=0.3)
    lows = f.on_grid(grid).max() * np.array([0.02, 0.1, 0.4])
    highs = reference.resampled_errors(
        lambda w: rkpd.kde(points, bandwidth=0.3, sample_weight=w).on_grid(grid),
        np.ones(len(points)),
        lambda a, b: [reference.certified_high(a, b, low, birth_share=1.15) for low in lows],
        200,
    )
    band = f.confidence_band(0.2, 0, resamples=200, grid=grid)
    assert band.threshold(lows, 0) - lows == pytest.approx(np.quantile(highs, 0.8, axis=0) - lows, rel=0.2)
    assert (lows < band.threshold(lows, 1)).all()
    assert (band.threshold(lows, 1) < band.threshold(lows, 0)).all()


@pytest.mark.parametrize("method", BOOTSTRAPS)
@pytest.mark.parametrize("fit", [rkpd.robust_kde, rkpd.dtm])
def test_a_seed_repeats_at_any_thread_count(fit, method):
    f = fit(ring(n=300, clutter=100))
    edges = [
        f.confidence_band(seed=seed, method=method, resamples=19, threads=threads)
        .threshold([0.01, 0.4], 0)
        .tolist()
        for seed, threads in [(2**63, 1), (2**63, 3), (1, 1), (None, 1), (None, 1)]
    ]
    assert edges[0] == edges[1] != edges[2]
    assert edges[3] != edges[4]


@pytest.mark.parametrize("method", [*BOOTSTRAPS, "theorem"])
def test_kernel_distance_keeps_the_bars_that_its_density_does(method):
    points = ring(n=3000, clutter=3000)
    options = {"method": method, "alpha": 0.9}
    assert counts(rkpd.kernel_distance(points, bandwidth=0.1), **options) == counts(
        rkpd.kde(points, bandwidth=0.1), **options
    )


@pytest.mark.parametrize("fit", FILTERS)
def test_significant_keeps_the_bars_above_the_threshold(fit):
    f = fit(ring(n=200))
    d, band = f.diagram(), f.confidence_band(0.5, seed=0)
    kept = d.significant(band)
    for dim in d.dims:
        np.testing.assert_array_equal(kept[dim], d[dim][d[dim][:, 1] > band.threshold(d[dim][:, 0], dim)])
    assert kept.birth_locations(1).shape == (len(kept[1]), 2)


@pytest.mark.parametrize("fit", FILTERS)
def test_units_row_order_and_far_points_change_nothing(fit):
    points = ring()
    for changed in (points * 1e-150, points * 1e150, points + 1e7, np.r_[points, [[1e9, 0]]]):
        assert counts(fit(changed), resamples=19) == [1, 1]
    first, second = (fit(x).confidence_band(seed=0, resamples=19) for x in (points, points[::-1]))
    assert first.threshold(0.05, 1) == pytest.approx(second.threshold(0.05, 1), rel=1e-6)


@pytest.mark.parametrize("method", BOOTSTRAPS)
def test_the_grids_own_bars_are_not_significant(method):
    # Even spacing and this many points leave the staircases along the ridges and the valley above the noise.
    angle = np.linspace(0, 2 * np.pi, 400_000, endpoint=False)
    circle = np.c_[np.cos(angle), np.sin(angle)]
    f = rkpd.kde(np.r_[circle, 0.6 * circle], bandwidth=0.1)
    assert len(f.diagram()[1]) > 2
    assert counts(f, method=method, alpha=0.5, resamples=9) == [2, 2]


@pytest.mark.parametrize(("far", "components"), [([[1e300, 0]], 1), ([[-9999, -9999]] * 100, 2)])
def test_far_rows_leave_a_dtms_band_alone(far, components):
    assert counts(rkpd.dtm(np.r_[ring(), far]), resamples=19) == [components, 1]


@pytest.mark.parametrize(
    ("centre", "spread"), [((-9999, -9999), 0), ((1e9, 0), 1), ((12, 0), 0.3), ((6, 0), 0.01)]
)
@pytest.mark.parametrize("rows", [60, 68, 75, 85])
def test_a_group_that_holds_about_a_dtms_mass_hides_nothing(centre, spread, rows):
    group = np.random.default_rng(1).normal(centre, spread, (rows, 2))
    assert counts(rkpd.dtm(np.r_[ring(), group]), resamples=39)[1] == 1


def test_such_a_group_leaves_other_components_significant():
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(0, 0.3, (475, 2)), rng.normal(2, 0.3, (475, 2)), np.full((50, 2), -9999)]
    assert counts(rkpd.dtm(points)) == [3, 0]


@pytest.mark.parametrize("k", [1, 3])
def test_a_far_point_hides_no_loop_from_a_dtm_of_few_neighbours(k):
    points = np.r_[ring(clutter=0), [[1e4, 0]]]
    assert counts(rkpd.dtm(points, mass=k / len(points))) == [1, 1]


@pytest.mark.parametrize("mass", [None, 0.005])
def test_rounding_makes_no_feature_of_a_dtm(mass):
    rng = np.random.default_rng(0)
    for points, expected in [
        (rng.poisson(20, 3000), [1]),
        (np.r_[rng.poisson(10, 3000), rng.poisson(45, 3000)], [2]),
        (rng.normal(0, 0.4, 5000).round(1), [1]),
        (rng.integers(0, 8, (20_000, 2)), [1, 0]),
        (2 * (2 * ring(n=5000, clutter=0)).round(), [1, 1]),
    ]:
        assert counts(rkpd.dtm(points, mass=mass)) == expected


def test_a_dtm_of_coarse_counts_shows_their_modes():
    rng = np.random.default_rng(0)
    assert counts(rkpd.dtm(np.r_[rng.poisson(2, 2000), rng.poisson(12, 2000)])) == [2]
    assert counts(rkpd.dtm(rng.normal(np.repeat([(0, 0), (6, 0)], 1500, axis=0), 1).round())) == [2, 0]


def test_few_counts_seldom_show_components_of_a_dtm():
    clouds = np.random.default_rng(0).poisson(20, (20, 100))
    assert sum(counts(rkpd.dtm(cloud)) != [1] for cloud in clouds) <= 2


@pytest.mark.parametrize("fit", FILTERS)
@pytest.mark.parametrize("weight", [50, 1000])
def test_one_heavy_row_hides_nothing(fit, weight):
    points = np.r_[ring(), [[50, 50]]]
    assert counts(fit(points, sample_weight=np.r_[np.ones(1300), weight]))[1] == 1


@pytest.mark.parametrize("fit", FILTERS)
def test_a_row_with_all_but_no_weight_beside_it_is_the_one_component(fit):
    assert counts(fit(np.r_[ring(), [[50, 50]]], sample_weight=np.r_[np.ones(1300), 1e200])) == [1, 0]


def test_a_long_flat_stretch_seldom_shows_components():
    clouds = (np.random.default_rng(seed).uniform(0, 120, 400) for seed in range(300))
    fits = (rkpd.kde(points, bandwidth=1) for points in clouds)
    bars = [len(f.diagram().significant(f.confidence_band(seed=i, threads=1))[0]) for i, f in enumerate(fits)]
    assert np.mean(np.array(bars) > 1) <= 0.07


@pytest.mark.parametrize("seed", [7001, 7013, 7015])
def test_clutter_that_the_loss_keeps_is_not_significant(seed):
    rng = np.random.default_rng(seed)
    points = np.r_[rng.normal(0, 0.4, (300, 2)), rng.uniform(-12, 12, (3000, 2))]
    assert counts(rkpd.robust_kde(points), resamples=39) == [1, 0]


def test_lone_points_are_no_components_of_the_distance_function():
    assert counts(rkpd.dtm(ring(), mass=1e-9), resamples=19)[0] == 1


def test_kernel_tails_do_not_close_a_gap():
    points = ring(clutter=0)
    f = rkpd.kde(points[(points[:, 0] < 0) | (np.abs(points[:, 1]) > 0.9)], bandwidth=0.3)
    assert len(f.diagram()[1]) == 1
    assert counts(f) == [1, 0]


def test_copies_of_the_whole_cloud_are_no_evidence():
    points = np.random.default_rng(0).uniform(size=(300, 2))
    once, six_times = (
        rkpd.kde(x, bandwidth=0.05).confidence_band(0.2, 0, method="sup", resamples=300)
        for x in (points, np.repeat(points, 6, axis=0))
    )
    assert width(six_times) == pytest.approx(width(once), rel=0.1)


@pytest.mark.parametrize("method", BOOTSTRAPS)
@pytest.mark.parametrize(
    "points", [[0.0], [[1, 2]] * 500, [[0, 0, 0], [0, 0.5, 0]], [[0, 0, 0, 0], [1, 0, 0, 0]]]
)
def test_tiny_clouds_have_one_component(points, method):
    for f in (
        rkpd.robust_kde(points, bandwidth=1),
        rkpd.kernel_distance(points, bandwidth=1),
        rkpd.dtm(points, mass=1),
    ):
        found = counts(f, method=method, resamples=19)
        assert found[0] == sum(found) == 1


@pytest.mark.parametrize("entropy", [(2, 0.25), (3, 0.5), (1.5, 0.8), None])
@pytest.mark.parametrize(
    ("loss", "slope", "mu"),
    [(rkpd.Squared(), 2, 2), (rkpd.Huber(3), 2, 2), (rkpd.Charbonnier(), 2 / 5**0.5, 2 / 5**1.5)],
)
def test_theorem_bound(entropy, loss, slope, mu):
    band = rkpd.robust_kde(ring(), bandwidth=0.3, loss=loss).confidence_band(
        0.1, method="theorem", entropy=entropy
    )
    expected = reference.theorem_error(1300, 0.1, slope, mu, *(entropy or (1, 0)))
    assert width(band) == pytest.approx(expected / dense.volume(0.3, 2))


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        (rkpd.robust_kde, "convex loss"),
        (lambda x: rkpd.robust_kde(x, loss=rkpd.Cauchy()), "convex loss"),
        (lambda x: rkpd.robust_kde(x, loss=rkpd.Huber()), "mu > 0"),
        (lambda x: rkpd.robust_kde(x, loss=rkpd.Absolute()), "mu > 0"),
        (lambda x: rkpd.kde(x, sample_weight=np.abs(x[:, 0])), "equal sample weights"),
        (rkpd.dtm, "not the DTM"),
    ],
)
def test_theorem_is_refused_with_the_reason(fit, reason):
    with pytest.raises(ValueError, match=reason):
        fit(ring()).confidence_band(method="theorem")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"alpha": alpha}, "alpha is") for alpha in (0, 1, np.nan, 1e-9, "0.05")),
        *(({"resamples": count}, "resamples is") for count in (-1, 18, 100_001, 50.5)),
        *(({"seed": seed}, "seed is") for seed in (-1, 2**64, 0.5, True)),
        ({"method": "best"}, "method is"),
        ({"grid": rkpd.Grid((0,), (1,), (3,))}, "1 axes"),
        ({"entropy": (2, 0.3)}, "only for Theorem"),
        *(({"method": "theorem", "entropy": pair}, "entropy is") for pair in [(1, 0.3), (2, np.nan), (2,)]),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rkpd.kde(ring()).confidence_band(**options)


def test_band_object():
    f = rkpd.robust_kde(ring(), loss=rkpd.Hampel(quantiles=(0.7, 0.9, 0.95)))
    band = f.confidence_band(0.1, 3, resamples=19)
    lows = np.linspace(-1, 1, 60).reshape(3, 20)
    for copy in (
        pickle.loads(pickle.dumps(band)),
        pickle.loads(pickle.dumps(f)).confidence_band(0.1, 3, resamples=19),
    ):
        np.testing.assert_array_equal(copy.threshold(lows, 1), band.threshold(lows, 1))
        assert repr(copy) == "<ConfidenceBand for superlevel diagrams: stabilized method, alpha 0.1>"
    assert band.threshold([-np.inf, np.inf], 5).tolist() == [-np.inf, np.inf]
    with pytest.raises(ValueError, match="NaN"):
        band.threshold(np.nan, 0)
    with pytest.raises(ValueError, match="dim is -1"):
        band.threshold(0, -1)
    with pytest.raises(ValueError, match="diagram is sublevel and the band is superlevel"):
        rkpd.dtm(ring()).diagram().significant(band)


def test_progress_is_reported_and_can_stop_it():
    def stop(stage, fraction):
        if fraction > 0:
            raise InterruptedError(stage)

    f = rkpd.robust_kde(ring())
    with pytest.raises(InterruptedError, match="resampling"), rkpd.progress(stop):
        f.confidence_band(resamples=100_000)


def test_selected_bandwidth_has_the_most_significant_persistence():
    points, candidates = ring(n=300, clutter=100), [0.03, 0.3, 3]
    found = rkpd.select_bandwidth(rkpd.robust_kde(points), candidates=candidates, dim=1, seed=0, resamples=19)
    f = rkpd.robust_kde(points, bandwidth=0.3)
    low, high = f.diagram()[1][0]
    assert found.bandwidth == 0.3
    assert found.scores == pytest.approx(
        [0, high - f.confidence_band(seed=0, resamples=19).threshold(low, 1), 0]
    )


def test_selection_without_features_keeps_the_bandwidth():
    f = rkpd.kde(np.random.default_rng(0).normal(size=(200, 2)))
    found = rkpd.select_bandwidth(f, seed=0)
    assert found.bandwidth == f.bandwidth
    assert found.candidates == pytest.approx(f.bandwidth * 2 ** np.arange(-2, 1.1, 0.5))
    for options, message in [
        ({"candidates": []}, "shape"),
        ({"candidates": [0]}, "candidate"),
        ({"dim": 2}, "dim is 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            rkpd.select_bandwidth(f, **options)


@pytest.mark.parametrize(("name", "cycles"), [("tore3D_1307", [2, 1]), ("npc_gp210_one_pore", [1])])
def test_real_clouds(data_dir, name, cycles):
    points = np.loadtxt(data_dir / "clouds" / f"{name}.csv", delimiter=",", skiprows=1)
    assert counts(rkpd.robust_kde(points))[1:] == cycles
