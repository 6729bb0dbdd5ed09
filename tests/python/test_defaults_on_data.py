"""The default loss and bandwidth on published clouds."""

import numpy as np
import pytest

import rkpd
from recovery import stands_out


def read(path, columns):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns)


def turned(points, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return np.c_[points[:, :2] @ [[cos, sin], [-sin, cos]], points[:, 2:]]


@pytest.mark.parametrize("angle", [0, 1])
def test_the_torus_has_two_loops_and_a_void(data_dir, angle):
    diagram = rkpd.diagram(turned(read(data_dir / "clouds/tore3D_1307.csv", (0, 1, 2)), angle))
    assert stands_out(diagram[1], 2)
    assert stands_out(diagram[2], 1)


def test_the_pore_has_one_loop(data_dir):
    diagram = rkpd.diagram(read(data_dir / "clouds/npc_gp210_one_pore.csv", (0, 1)))
    assert stands_out(diagram[1], 1)
    assert np.ptp(diagram[1][0]) > 0.05 * diagram[0].max()


@pytest.mark.parametrize("angle", [0, 0.4, 1, 2])
def test_chameleon_loses_its_noise_and_keeps_its_clusters(data_dir, angle):
    table = read(data_dir / "clouds/chameleon_t7-10k.csv", (0, 1, 2))
    rejected, noise = rkpd.robust_kde(turned(table[:, :2], angle)).rejected, table[:, 2] < 0
    assert rejected[noise].mean() >= 0.7
    assert rejected[~noise].mean() <= 0.03


@pytest.mark.parametrize("angle", [0, 0.4, 1, 2])
@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("files/LargeHypoxicRegion.csv", (0, 1)),
        ("files/quakes.csv", (2, 1)),
        ("files/earthquakes-23k.csv", (2, 1)),
        ("clouds/street_lidar.csv", (0, 1, 2)),
        ("clouds/npc_minflux.csv", (0, 1, 2)),
    ],
)
def test_clouds_without_clutter_keep_their_bulk(data_dir, name, columns, angle):
    assert rkpd.robust_kde(turned(read(data_dir / name, columns), angle)).rejected_share < 0.03
