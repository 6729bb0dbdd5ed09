"""Ctrl-C, progress, Python threads and fork."""

import multiprocessing
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import rkpd

RECIPE = rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def bars(count, seed):
    return np.random.default_rng(seed).random((count, 2)).cumsum(axis=1)


# Each gives a call that takes several seconds.
LONG_CALLS = {
    "fit": lambda: partial(rkpd.robust_kde, normal(60_000, 20), bandwidth=3, loss=RECIPE),
    "queries": lambda: partial(rkpd.kde(normal(60_000, 20), bandwidth=3), normal(60_000, 20)),
    "grid": lambda: partial(
        rkpd.kde(normal(20_000, 3), bandwidth=0.1, kernel="matern12").on_grid, rkpd.Grid(-4, 0.03, (250,) * 3)
    ),
    "neighbours": lambda: partial(rkpd.knn_bandwidth, normal(100_000, 30), 5),
    "dtm": lambda: partial(rkpd.dtm(normal(100_000, 8), mass=0.3), normal(100_000, 8)),
    "persistence": lambda: partial(rkpd.cubical_diagram, normal(48, 48, 48, 48), superlevel=False),
    "wasserstein": lambda: partial(rkpd.wasserstein, bars(200_000, 0), 1.1 * bars(200_000, 1)),
    "distance matrix": lambda: partial(rkpd.distance_matrix, [bars(300, seed) for seed in range(600)]),
    "band": lambda: partial(
        rkpd.robust_kde(rkpd.datasets.two_rings(seed=0)).confidence_band, resamples=100_000
    ),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_ends_a_long_call_within_a_second(name, threads):
    call = LONG_CALLS[name]()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    # The calling thread's own time, which other work on the machine does not stretch.
    start = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            call(threads=threads)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert time.thread_time() - start < 1.1
    assert len(rkpd.diagram([0, 10], bandwidth=4, threads=threads)[0]) == 2


def test_progress_is_reported_on_request(capsys):
    def stop(stage, fraction):
        assert 0 <= fraction <= 1
        rkpd.kde([0, 1], bandwidth=1)([0])
        raise InterruptedError(stage)

    call = LONG_CALLS["fit"]()
    with pytest.raises(InterruptedError, match="fitting"), rkpd.progress(stop):
        call()
    with rkpd.progress():
        rkpd.kde(normal(15_000, 20), bandwidth=3)(normal(15_000, 20), threads=1)
    assert "evaluating" in capsys.readouterr().err


def test_a_progress_callback_cannot_reenter_the_diagram_that_is_busy():
    d = rkpd.robust_kde(rkpd.datasets.two_rings(seed=0)).diagram(rkpd.Grid(-5, 0.0025, (4000, 4000)))
    with pytest.raises(ValueError, match="diagram is busy"), rkpd.progress(lambda *_: d.labels(2)):
        d.cycle(1, 0, threads=1)
    assert d.labels(2).max() == 1


def whole_job(fit):
    diagram = fit.diagram(threads=2)
    significant = diagram.significant(fit.confidence_band(seed=1, threads=2))
    return rkpd.robust_kde(fit.points, threads=2).weights.tolist(), diagram, significant.labels().tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, multiprocessing.get_context("fork").Pool], ids=["threads", "fork"]
)
def test_threads_and_forked_children_get_the_same_results(pool):
    fit = rkpd.robust_kde(rkpd.datasets.two_rings(20_000, seed=0), threads=2)
    expected = whole_job(fit)
    with pool(3) as workers:
        assert list(workers.map(whole_job, [fit] * 3)) == [expected] * 3


@pytest.mark.parametrize("size", [100, 1_000_000], ids=["between calls", "within a call"])
def test_python_exits_cleanly_while_a_daemon_thread_computes(size):
    code = f"""if True:
        import threading, time, rkpd
        points = rkpd.datasets.two_rings({size}, seed=0)
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        def work():
            while True:
                rkpd.diagram(points)
        rkpd.slow_exit = SlowExit()
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.05)
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")
