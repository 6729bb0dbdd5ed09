"""The influence function of the paper's section 6.1, and contaminated fits, with a dense Gram matrix."""

import numpy as np

from reference.density import gram, phi, residuals


def influence_weights(points, mass, weights, loss, bandwidth, point, kernel="gaussian"):
    """The derivative of the weights of the points and, last, of the contaminating point."""
    cloud = np.r_[points, [point]]
    matrix, weights, share = (
        gram(cloud, cloud, bandwidth, kernel),
        np.r_[weights, 0],
        np.r_[mass, 0] / mass.sum(),
    )
    z, step = residuals(matrix, weights), 1e-9
    slope = (phi(loss, z + step) - phi(loss, z - step)) / (2 * step)
    # Column i holds the coefficients of Phi(x_i) - f.
    centred = np.eye(len(cloud)) - weights[:, None]
    hessian = share @ phi(loss, z) * np.eye(len(cloud)) + centred * (share * slope / z) @ centred.T @ matrix
    return np.linalg.solve(hessian, phi(loss, z)[-1] * centred[:, -1])


def refit(matrix, mass, weights, loss):
    """The fixed point of KIRWLS that these weights lead to."""
    for _ in range(20_000):
        previous, weights = weights, mass * phi(loss, residuals(matrix, weights))
        weights /= weights.sum()
        if np.abs(weights - previous).max() < 1e-15:
            break
    return weights
