"""How the default call scales: time against points, memory for each point, and the gain from a second thread.

Run: python bench/scaling.py [largest number of points]
"""

import multiprocessing
import resource
import sys
import time
from pathlib import Path

import numpy as np

import rkpd
from scenes import SHAPES

CLUTTER = 0.4
CHUNK = 100_000


def measure(shape: str, size: int) -> tuple[float, float, float]:
    """The best seconds at one and at two threads, and the peak bytes a point beyond the input."""
    # Drawn in chunks, so that the generator's own temporaries do not set the peak.
    chunk = min(size, CHUNK)
    points = np.empty((size, 3 if shape == "sphere" else 2))
    for start in range(0, size, chunk):
        points[start : start + chunk] = SHAPES[shape].draw(start, int(chunk / (1 + CLUTTER)) + 1, CLUTTER)[0][
            :chunk
        ]
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    best = [np.inf, np.inf]
    for _ in range(int(np.clip(3e6 / size, 2, 30))):
        for threads in (1, 2):
            start_time = time.perf_counter()
            rkpd.diagram(points, threads=threads)
            best[threads - 1] = min(best[threads - 1], time.perf_counter() - start_time)
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return best[0], best[1], (peak - resident) / size


def main() -> None:
    largest = float(sys.argv[1]) if sys.argv[1:] else 1e7
    print("shape           points  1 thread, s  growth  2 threads, s  gain  bytes a point")
    # A new process for each case, since a peak of memory cannot be reset.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for shape in ("two_rings", "sphere"):
            previous = np.nan
            for size in (10**power for power in range(3, int(np.log10(largest)) + 1)):
                one, two, memory = pool.apply(measure, (shape, size))
                times = f"{one:13.4f}{one / previous:8.1f}{two:14.4f}{one / two:6.2f}"
                print(f"{shape:10}{size:12,}{times}{memory:15.0f}", flush=True)
                previous = one


if __name__ == "__main__":
    main()
