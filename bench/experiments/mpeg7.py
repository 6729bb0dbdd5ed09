"""Section 5.4: classify cluttered MPEG-7 outlines by their persistence images."""

from functools import partial
from pathlib import Path

import numpy as np
from common import Array, draw_cloud, make_parser, report
from learning import HEADER, METHODS, diagrams_of, draw_curves, error_curves, summary
from matplotlib.figure import Figure
from PIL import Image
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.svm import SVC

import rkpd
from rkpd import datasets

SIGNAL = 500
K = 5
CLASSES = ("beetle", "bone", "spring", "deer", "horse")
HELD_OUT = 0.25  # 5 of a class's 20 images
PENALTY = 10  # the SVM's C, for features of unit mean squared length


def classification_error(labels: Array, splits: StratifiedShuffleSplit, gram: Array) -> float:
    return 1 - cross_val_score(SVC(C=PENALTY, kernel="precomputed"), gram, labels, cv=splits).mean()


def read_shape(path: Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image.convert("L")) > 127


def main() -> None:
    parser = make_parser(__doc__, 50, "random splits")
    parser.add_argument(
        "folder", type=Path, help="holds white shapes on black, named as in beetle-1.png or Bone-1.gif"
    )
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*-*"))
    by_class = [[path for path in paths if path.name.lower().startswith(f"{name}-")] for name in CLASSES]
    for name, found in zip(CLASSES, by_class, strict=True):
        if len(found) * HELD_OUT < 1:
            parser.error(
                f"{options.folder} has {len(found)} images named {name}-*; each class needs at least 4"
            )
    rng = np.random.default_rng(options.seed)
    labels = np.repeat(np.arange(len(CLASSES)), [len(found) for found in by_class])
    clouds = [datasets.outline(read_shape(path), SIGNAL, seed=rng) for found in by_class for path in found]
    diagrams = [
        [rkpd.normalize(diagram) for diagram in diagrams_of(method, clouds, K, options.threads)]
        for method in METHODS
    ]
    splits = StratifiedShuffleSplit(options.repeats, test_size=HELD_OUT, random_state=options.seed)

    figure = Figure(figsize=(13, 7.5), layout="constrained")
    rows = []
    for classes, shown, (cloud, *panels) in zip((3, 5), (1, 4), figure.subplots(2, 3), strict=True):
        used = np.count_nonzero(labels < classes)
        error = partial(classification_error, labels[:used], splits)
        curves = [error_curves(batch[:used], error, options.threads) for batch in diagrams]
        rows += [
            [str(classes), method.name, *summary(curve)]
            for method, curve in zip(METHODS, curves, strict=True)
        ]
        draw_cloud(cloud, clouds[np.argmax(labels == shown)], SIGNAL, CLASSES[shown])
        draw_curves(panels, curves, f"{classes} classes", "share misclassified")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
    report(options.output, "mpeg7", ["Classes", "Method", *HEADER], rows, figure)


if __name__ == "__main__":
    main()
