"""scikit-learn estimators: a robust density, and transformers from clouds to diagrams to vectors."""

try:
    import sklearn as _sklearn  # noqa: F401
except ImportError as error:
    raise ImportError(
        "rkpd.sklearn needs scikit-learn; install it, or rkpd with the extra [sklearn]"
    ) from error

from rkpd.sklearn._density import RobustKernelDensity
from rkpd.sklearn._persistence import RobustPersistence
from rkpd.sklearn._vectors import BettiCurve, Landscape, PersistenceImage

__all__ = ["BettiCurve", "Landscape", "PersistenceImage", "RobustKernelDensity", "RobustPersistence"]
