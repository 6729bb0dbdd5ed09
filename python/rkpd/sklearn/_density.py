"""The robust KDE as a density estimator and outlier detector."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rkpd._arguments import Array, as_number
from rkpd._density import Kernel
from rkpd._fit import MAX_ITER, TOL, robust_kde
from rkpd._losses import Loss


class RobustKernelDensity(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """`rkpd.robust_kde` as an estimator. An outlier is a point whose log density is below `offset_`.

    With `contamination="auto"`, the outliers of the sample are the points that the loss rejected. If it
    rejected none, the least dense point stands in, so that new points far from the sample are still outliers.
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

    def fit(self, X: ArrayLike, y: object = None) -> "RobustKernelDensity":
        share = self.contamination
        if share != "auto" and (isinstance(share, str) or not 0 < as_number(share, "contamination") <= 0.5):
            raise ValueError(f"contamination is {share!r}; it must be 'auto' or a share in (0, 0.5]")
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.density_ = robust_kde(
            points,
            bandwidth=self.bandwidth,
            loss=self.loss,
            kernel=self.kernel,
            tol=self.tol,
            max_iter=self.max_iter,
            threads=self.threads,
        )
        self.bandwidth_ = self.density_.bandwidth
        self.weights_ = self.density_.weights
        self.n_iter_ = self.density_.n_iter
        outliers = int(self.density_.rejected.sum()) if share == "auto" else round(share * len(points))
        rank = min(max(outliers, 1), len(points) - 1)
        last_out, first_in = np.sort(self._log_density(points))[rank - 1 : rank + 1]
        # Strictly above the floor, so that a density of zero is always an outlier's.
        self.offset_ = float(max((last_out + first_in) / 2, np.log(2 * np.finfo(np.float64).tiny)))
        return self

    def _log_density(self, points: Array) -> Array:
        return np.log(np.maximum(self.density_(points, threads=self.threads), np.finfo(np.float64).tiny))

    def score_samples(self, X: ArrayLike) -> Array:
        """The log density. Beyond the kernel's reach it is -708, the log of the least normal float."""
        check_is_fitted(self, "offset_")
        return self._log_density(validate_data(self, X, dtype=np.float64, reset=False))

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
        points = self.density_.points
        share = max(self.density_.rejected_share, 1 / len(points))
        log_volume = np.log(np.maximum(np.ptp(points, axis=0), self.bandwidth_)).sum()
        return float(np.logaddexp(np.log1p(-share) + signal, np.log(share) - log_volume).sum())
