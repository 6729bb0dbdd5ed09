"""Writes two rings in uniform clutter to a CSV file: python examples/make_points.py points.csv"""

import sys

import numpy as np

from rkpd.datasets import two_rings

path = sys.argv[1] if len(sys.argv) > 1 else "points.csv"
np.savetxt(path, two_rings(3000, clutter=0.5, seed=0), fmt="%.4f", delimiter=",", header="x,y", comments="")
