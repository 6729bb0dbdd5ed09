"""scikit-learn estimators: a robust density, and transformers from clouds to diagrams to vectors."""

try:
    from sklearn.utils.validation import validate_data as _validate_data  # noqa: F401
except ImportError as error:
    raise ImportError(
        "rkpd.sklearn needs scikit-learn 1.6 or later; install it, or rkpd with the extra [sklearn]"
    ) from error

from rkpd.sklearn._density import RobustKernelDensity
from rkpd.sklearn._persistence import RobustPersistence
from rkpd.sklearn._vectors import BettiCurve, Landscape, PersistenceImage

__all__ = ["BettiCurve", "Landscape", "PersistenceImage", "RobustKernelDensity", "RobustPersistence"]
