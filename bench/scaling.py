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


def measure(shape: str, size: int) -> tuple[float, float, float, float]:
    """Seconds at one thread, first and best; the best at two; and the peak bytes a point beyond the input."""
    # Drawn in chunks, so that the generator's own temporaries do not set the peak.
    chunk = min(size, CHUNK)
    points = np.empty((size, 3 if shape == "sphere" else 2))
    for start in range(0, size, chunk):
        points[start : start + chunk] = SHAPES[shape].draw(start, int(chunk / (1 + CLUTTER)) + 1, CLUTTER)[0][
            :chunk
        ]
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    times: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(int(np.clip(3e6 / size, 3, 30))):
        for threads in times:
            start_time = time.perf_counter()
            rkpd.diagram(points, threads=threads)
            times[threads].append(time.perf_counter() - start_time)
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return times[1][0], min(times[1]), min(times[2]), (peak - resident) / size


def main() -> None:
    largest = float(sys.argv[1]) if sys.argv[1:] else 1e7
    print(f"{'shape':16}points  1st call, s  growth  1 thread, s  growth  2 threads, s  gain  bytes a point")
    # A new process for each case, since a peak of memory cannot be reset.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for shape in ("two_rings", "sphere"):
            last_first = last_one = np.nan
            for size in (10**power for power in range(3, int(np.log10(largest)) + 1)):
                first, one, two, memory = pool.apply(measure, (shape, size))
                times = f"{first:13.4f}{first / last_first:8.1f}{one:13.4f}{one / last_one:8.1f}"
                times += f"{two:14.4f}{one / two:6.2f}"
                print(f"{shape:10}{size:12,}{times}{memory:15.0f}", flush=True)
                last_first, last_one = first, one


if __name__ == "__main__":
    main()
