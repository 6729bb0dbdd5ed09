"""The robust KDE as a density estimator and outlier detector."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from rkpd._arguments import Array, as_number
from rkpd._density import Kernel
from rkpd._fit import MAX_ITER, TOL, robust_kde
from rkpd._losses import Loss


def _weighted_quantile(levels: Array, masses: Array, share: float) -> float:
    order = np.argsort(levels)
    cumulative = np.cumsum(masses[order] / masses.max())
    return float(levels[order[np.abs(cumulative - share * cumulative[-1]).argmin()]])


def _boundary(levels: Array, last_out: float) -> float:
    """Midway to the next level, so that rounding cannot move a point across it."""
    above = levels[levels > last_out]
    # Where nothing is denser, the points are all alike, and only half their density marks an outlier.
    return float((last_out + above.min()) / 2 if len(above) else last_out - np.log(2))


class RobustKernelDensity(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """`rkpd.robust_kde` as an estimator. An outlier is a point whose log density is below `offset_`.

    With `contamination="auto"`, the outliers of the sample are the points that the loss rejected. If it
    rejected none, the least dense point stands in, since scikit-learn requires a detector to mark one.
    A number in (0, 0.5] sets their share instead. The other parameters are those of `rkpd.robust_kde`.

    Attributes: `density_` (the fitted `rkpd.Density`), `bandwidth_`, `weights_`, `offset_`, `n_iter_`.
    """

    def __init__(
        self,
        *,
        bandwidth: float | None = None,
        loss: Loss | None = None,
        kernel: Kernel = "gaussian",
        contamination: float | Literal["auto"] = "auto",
        tol: float = TOL,
        max_iter: int = MAX_ITER,
        threads: int | None = None,
    ) -> None:
        self.bandwidth = bandwidth
        self.loss = loss
        self.kernel = kernel
        self.contamination = contamination
        self.tol = tol
        self.max_iter = max_iter
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        share = self.contamination
        if share != "auto" and (isinstance(share, str) or not 0 < as_number(share, "contamination") <= 0.5):
            raise ValueError(f"contamination is {share!r}; it must be 'auto' or a share in (0, 0.5]")
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        masses = np.ones(len(points))
        if sample_weight is not None:
            sample_weight = masses = check_array(
                sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight"
            )
        self.density_ = robust_kde(
            points,
            bandwidth=self.bandwidth,
            loss=self.loss,
            kernel=self.kernel,
            sample_weight=sample_weight,
            tol=self.tol,
            max_iter=self.max_iter,
            threads=self.threads,
        )
        self.bandwidth_ = self.density_.bandwidth
        self.weights_ = self.density_.weights
        self.n_iter_ = self.density_.n_iter
        counted = masses > 0
        levels = self.density_.log_density(points[counted], threads=self.threads)
        if share == "auto":
            last_out = float(levels[self.density_.rejected[counted]].max(initial=levels.min()))
        else:
            last_out = _weighted_quantile(levels, masses[counted], share)
        self.offset_ = _boundary(levels, last_out)
        self._log_volume = float(np.log(np.maximum(np.ptp(points[counted], axis=0), self.bandwidth_)).sum())
        return self

    def score_samples(self, X: ArrayLike) -> Array:
        """The log density, which is always finite."""
        check_is_fitted(self, "offset_")
        query = validate_data(self, X, dtype=np.float64, reset=False)
        return self.density_.log_density(query, threads=self.threads)

    def decision_function(self, X: ArrayLike) -> Array:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """1 for inliers and -1 for outliers."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The log likelihood of the density plus the rejected share, spread evenly over the sample's box.

        Under the density alone, held-out clutter would make a search choose the widest bandwidth.
        """
        signal = self.score_samples(X)
        share = max(self.density_.rejected_share, 1 / len(self.weights_))
        return float(np.logaddexp(np.log1p(-share) + signal, np.log(share) - self._log_volume).sum())
