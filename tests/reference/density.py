"""Kernel densities and KIRWLS as the paper writes them, with a dense Gram matrix."""

from math import gamma, pi

import numpy as np

import rkpd

SMOOTHNESS = {"matern12": 0.5, "matern32": 1.5, "matern52": 2.5}


def gram(x, y, bandwidth, kernel="gaussian"):
    r = np.sqrt(sum(np.subtract.outer(a, b) ** 2 for a, b in zip(x.T, y.T, strict=True))) / bandwidth
    if kernel == "gaussian":
        return np.exp(-(r**2) / 2)
    s = np.sqrt(2 * SMOOTHNESS[kernel]) * r
    return {"matern12": 1, "matern32": 1 + s, "matern52": 1 + s + s**2 / 3}[kernel] * np.exp(-s)


def volume(bandwidth, dim, kernel="gaussian"):
    if kernel == "gaussian":
        return (2 * pi * bandwidth**2) ** (dim / 2)
    nu = SMOOTHNESS[kernel]
    return (2 * pi * bandwidth**2 / nu) ** (dim / 2) * gamma(nu + dim / 2) / gamma(nu)


def density(query, points, weights, bandwidth, kernel="gaussian"):
    return gram(query, points, bandwidth, kernel) @ weights / volume(bandwidth, points.shape[1], kernel)


def nodes(grid):
    return np.stack(np.meshgrid(*grid.axes, indexing="ij"), axis=-1).reshape(-1, len(grid.shape))


def residuals(matrix, weights):
    values = matrix @ weights
    return np.sqrt(np.maximum(1 - 2 * values + weights @ values, 1e-16))


def phi(loss, z):
    match loss:
        case rkpd.Hampel(knots=(a, b, c)):
            return np.minimum(1, a / z) * np.clip((c - z) / (c - b), 0, 1)
        case rkpd.Huber(scale):
            return np.minimum(1, scale / z)
        case rkpd.Charbonnier(alpha, scale):
            return (1 + (z / scale) ** 2) ** (alpha / 2 - 1)
        case rkpd.Cauchy(scale):
            return 1 / (1 + (z / scale) ** 2)
        case rkpd.Absolute():
            return 1 / z
        case rkpd.Squared():
            return np.ones_like(z)
    raise TypeError(loss)


def hampel_rho(knots, z):
    a, b, c = knots
    inner, middle, outer = np.minimum(z, a), np.clip(z, a, b), np.clip(z, b, c)
    return inner**2 / 2 + a * (middle - a) + a * ((c - b) ** 2 - (c - outer) ** 2) / (2 * (c - b))


def step(matrix, weights, loss, mass=1.0):
    new = mass * phi(loss, residuals(matrix, weights))
    return new / new.sum()


def fixed_point(matrix, weights, loss, mass=1.0):
    for _ in range(100_000):
        weights, previous = step(matrix, weights, loss, mass), weights
        if len(weights) * np.abs(weights - previous).max() < 1e-11:
            return weights
    raise RuntimeError("the reference did not converge")


def robust_weights(matrix, loss, mass=None):
    mass = np.ones(len(matrix)) if mass is None else mass
    weights = mass / mass.sum()
    if isinstance(loss, rkpd.Hampel):
        weights = fixed_point(matrix, weights, rkpd.Absolute(), mass)
        if loss.quantiles:
            loss = rkpd.Hampel(knots=np.quantile(residuals(matrix, weights), loss.quantiles))
    return fixed_point(matrix, weights, loss, mass)
