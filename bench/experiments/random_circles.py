"""Section 5.3: predict the number of circles in a cluttered cloud from its persistence images."""

from functools import partial

import numpy as np
from common import Array, at_least_two, draw_cloud, make_parser, report
from learning import HEADER, METHODS, diagrams_of, draw_curves, error_curves, summary
from matplotlib.figure import Figure
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.svm import SVR

from rkpd import datasets

SIGNAL = 500
KS = (5, 7)


def regression_error(counts: Array, splits: ShuffleSplit, gram: Array) -> float:
    """The mean squared error of support vector regression with the RBF kernel."""
    kernel = np.exp(2 * gram - gram.diagonal() - gram.diagonal()[:, None])
    scores = cross_val_score(
        SVR(kernel="precomputed"), kernel, counts, cv=splits, scoring="neg_mean_squared_error"
    )
    return -scores.mean()


def main() -> None:
    parser = make_parser(__doc__, 50, "random 80/20 splits")
    parser.add_argument("--clouds", type=at_least_two, default=250, help="each with 1 to 5 circles")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    counts = rng.integers(1, 6, options.clouds)
    clouds = [datasets.random_circles(count, SIGNAL, seed=rng) for count in counts]
    error = partial(
        regression_error, counts, ShuffleSplit(options.repeats, test_size=0.2, random_state=options.seed)
    )

    figure = Figure(figsize=(13, 7.5), layout="constrained")
    rows = []
    for k, shown, (cloud, *panels) in zip(
        KS, (counts.argmin(), counts.argmax()), figure.subplots(2, 3), strict=True
    ):
        diagrams = [diagrams_of(method, clouds, k, options.threads) for method in METHODS]
        curves = [error_curves(batch, error, options.threads) for batch in diagrams]
        rows += [
            [str(k), method.name, *summary(curve)] for method, curve in zip(METHODS, curves, strict=True)
        ]
        draw_cloud(cloud, clouds[shown], SIGNAL, f"N = {counts[shown]}")
        draw_curves(panels, curves, f"k = {k}", "mean squared error")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
    report(options.output, "random_circles", ["k", "Method", *HEADER], rows, figure)


if __name__ == "__main__":
    main()
