from itertools import product

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scenes import person, room
from scipy.spatial.transform import Rotation

from pd2t_ros.maths.boxes import Box, box_around
from pd2t_ros.maths.correlation import CorrelationFilter
from pd2t_ros.maths.detail import band_pass
from pd2t_ros.maths.mixture import diverse
from pd2t_ros.maths.pose import euler_xyz, quaternion, rotation_of
from pd2t_ros.maths.procrustes import completed
from pd2t_ros.maths.ridge import Ridge
from pd2t_ros.maths.subspace import Subspace
from pd2t_ros.maths.tree import best_placement, distance_transform, learn_springs
from pd2t_ros.maths.views import View
from pd2t_ros.models.fits import Portrait, plain_fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.pictorial import Pictorial

generators = st.integers(0, 2**31).map(np.random.default_rng)
batches = st.lists(st.integers(1, 9), min_size=2, max_size=6)


@given(generators, batches, st.integers(1, 7))
def test_incremental_pca_equals_batch(rng, sizes, length):
    pieces = [rng.normal(rng.normal(0, 3), 1, (size, 2, length)) for size in sizes]
    space = Subspace.empty((2, length), length, np.float64)
    for piece in pieces:
        space = space.increment(piece)
    for part, values in enumerate(np.concatenate(pieces).swapaxes(0, 1)):
        covariance = space.basis[part].T * space.variances[part] @ space.basis[part]
        assert_allclose(space.mean[part], values.mean(0), atol=1e-9)
        assert_allclose(covariance, np.cov(values.T, bias=True).reshape(length, length), atol=1e-8)


@given(generators, batches)
def test_truncated_pca_keeps_the_total_variance(rng, sizes):
    pieces, space = (
        [rng.normal(size=(size, 8)) for size in sizes],
        Subspace.empty((8,), 2, np.float64),
    )
    for piece in pieces:
        space = space.increment(piece)
    assert_allclose(space.variances.sum() + 6 * space.noise, np.concatenate(pieces).var(0).sum())


@given(generators, batches)
def test_incremental_ridge_equals_batch_also_in_a_new_basis(rng, sizes):
    inputs, outputs = rng.normal(size=(sum(sizes), 3, 2)), rng.normal(size=(sum(sizes), 4))
    turns, shifts, mixing = (
        rng.normal(size=(3, 2, 2)),
        rng.normal(size=(3, 2)),
        rng.normal(size=(4, 4)),
    )
    ridge = Ridge.empty(6, 4, 0.5)
    for rows in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]):
        ridge = ridge.increment(inputs[rows], outputs[rows])

    def batch(x, y):
        x = np.c_[x.reshape(len(x), -1), np.ones(len(x))]
        return np.linalg.solve(x.T @ x + 0.5 * np.eye(7), x.T @ y)

    assert_allclose(ridge.weights, batch(inputs, outputs), atol=1e-8)
    moved = (turns @ inputs[..., None])[..., 0] + shifts
    assert_allclose(
        ridge.carried(turns, shifts, mixing).weights, batch(moved, outputs @ mixing.T), atol=1e-7
    )


def test_the_pictorial_model_learns_the_same_one_by_one_as_at_once():
    model, (image, points), rng = Model("face68"), person("woman"), np.random.default_rng(0)
    fits = [plain_fit(points + rng.normal(0, 3, points.shape), model.mean_shape) for _ in range(6)]
    samples = [Portrait.cut(View(image[..., 1].copy()), fit) for fit in fits]
    one_by_one, at_once = (Pictorial(model.parts, model.texture, 100) for _ in range(2))
    for each in (one_by_one, at_once):  # the update is exact only at full rank
        each.appearance = Subspace.empty(each.appearance.mean.shape, 32, np.float64)
    at_once.learn(samples)
    for sample in samples:
        one_by_one.learn([sample])
    patches = rng.normal(size=(5, 32))
    assert_allclose(
        one_by_one.finder.part_costs(patches), at_once.finder.part_costs(patches), atol=1e-3
    )
    assert_allclose(one_by_one.shapes, at_once.shapes)


@given(generators, st.integers(1, 12), st.floats(-15, 15), st.floats(0.05, 20))
def test_the_distance_transform_equals_brute_force(rng, length, offset, variance):
    costs, places = rng.normal(0, 3, (3, length)).astype(np.float32), np.arange(length)
    springs = (places[None] - places[:, None] - offset) ** 2 / (2 * variance)
    assert_allclose(
        distance_transform(costs, offset, variance).T, (costs[:, None] + springs).min(2), atol=1e-3
    )


@given(generators, st.integers(2, 4))
def test_tree_inference_equals_brute_force(rng, parts):
    costs, springs = (
        rng.normal(0, 2, (parts, 2, 3)),
        learn_springs(rng.normal(size=(9, parts, 2)), 0.2),
    )

    def total(cells):
        stretch = cells[springs.children] - cells[springs.parents] - springs.offsets
        return (
            costs[range(parts), cells[:, 1], cells[:, 0]].sum()
            + (stretch**2 / springs.variances).sum() / 2
        )

    least = min(
        total(np.array(cells)) for cells in product(product(range(3), range(2)), repeat=parts)
    )
    found, cells = best_placement(costs, springs)
    assert_allclose([found, total(cells)], least, atol=1e-4)


def test_springs_ignore_a_wild_sample():
    shapes = np.tile([[0.0, 0], [4, 0]], (40, 1, 1))
    shapes[7, 1] = 500
    assert_allclose(learn_springs(shapes, 0.1).offsets, [[4, 0]])


def test_diverse_samples_cover_every_cluster_and_keep_the_first():
    centres = np.repeat([0, 10, 20, 30], [30, 3, 3, 3])
    chosen = diverse(
        centres[:, None] + np.random.default_rng(0).normal(0, 0.1, (39, 2)), 5, first=2
    )
    assert chosen[:2] == [0, 1] and set(centres[chosen]) == {0, 10, 20, 30}


@given(generators)
def test_rotations_agree_with_scipy(rng):
    angles = rng.uniform(-1.5, 1.5, 3)
    matrix = Rotation.from_euler("XYZ", angles).as_matrix()
    assert_allclose(euler_xyz(matrix), angles, atol=1e-9)
    assert_allclose(Rotation.from_quat(quaternion(matrix)).as_matrix(), matrix, atol=1e-9)
    assert_allclose(rotation_of(*quaternion(matrix)), matrix, atol=1e-9)


@given(st.floats(-500, 500), st.floats(5, 900), st.floats(-3, 3))
def test_a_box_is_found_again_from_its_shape_even_with_a_corner_absent(x, size, roll):
    square, box = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2, Box(x, 7, size, roll)
    points = box.from_crop(square, 1)
    assert_allclose(box.to_crop(points, 1), square, atol=1e-9)
    points[2] = np.nan
    assert_allclose(box_around(completed(points, square), square), box, atol=1e-6)


def test_the_correlation_filter_follows_anything():
    grey, box = room()[..., 1].copy(), Box(200.0, 250.0, 80.0)
    follower = CorrelationFilter(View(grey), box)
    follower.learn(box)
    assert_allclose(
        follower.follow(View(np.roll(grey, (-7, 12), (0, 1))), box)[:2], (212, 243), atol=2
    )


def test_band_pass_is_the_same_in_dimmer_light():
    grey = cv2.resize(person("woman")[0][..., 1], (112, 112))
    assert np.corrcoef(band_pass(grey).ravel(), band_pass(grey // 2 + 9).ravel())[0, 1] > 0.95
