"""Bootstraps as the textbook has them: multinomial resamples, each fitted anew on one grid."""

import numpy as np


def resampled_errors(fit, mass, measure, resamples, seed=0):
    """measure(original, resample), for fit(sample_weight) over resamples of the rows."""
    rng, n, original = np.random.default_rng(seed), len(mass), fit(mass)
    draws = (rng.multinomial(n, np.full(n, 1 / n)) for _ in range(resamples))
    return np.array([measure(original, fit(mass * draw)) for draw in draws])


def certified_high(original, resample, low, birth_share):
    """At a share of 1, the least `high` that proves a bar of the resample from `low` to be real."""
    between = original[resample <= low].max(initial=low)
    return between + birth_share * (resample[original <= between].max(initial=low) - between)


def theorem_error(n, alpha, slope, mu, a, p):
    """Theorem 4.4 for K(x, x) = 1, with xi from eq. 24."""
    gamma = 12 / np.sqrt(np.log(2))
    if p < 0.5:
        xi = gamma * a**p / ((1 - 2 * p) * np.sqrt(n))
    elif p == 0.5:
        xi = gamma * np.sqrt(a) * np.log(n) / np.sqrt(n)
    else:
        xi = gamma * p * np.sqrt(a) / ((2 * p - 1) * n ** (1 / (4 * p)))
    return 2 * slope / mu * (xi + np.sqrt(2 * np.log(1 / alpha) / n))
