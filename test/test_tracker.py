import cv2
import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import DATA, carphone, error, room, scene, stroll

from pd2t_ros import InputError, Tracker
from pd2t_ros.evaluation.metrics import auc
from pd2t_ros.formats.table import read_table
from pd2t_ros.maths.boxes import Box
from pd2t_ros.models.fits import plain_fit
from pd2t_ros.models.folder import Model
from pd2t_ros.stages.box_tracker.follower import Follower
from pd2t_ros.stages.lap import Track, view_round


def follow(images, **settings):
    tracker = Tracker(**settings)
    return [tracker.update(image, index / 30) for index, image in enumerate(images)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"mode": "generic"},
        {"refiner": "cascade"},
        {"refiner": "both"},
        {"preset": "paper"},
        {"model": "face68_open"},
    ],
    ids=str,
)
def test_real_footage_keeps_its_accuracy(settings):
    found = follow((frame.image for frame in carphone()), **settings)
    assert all([face.id for face in faces] == [0] for faces in found)
    errors = [
        error(found[annotation.frame - 1][0].points, annotation.points)
        for annotation in read_table(DATA / "carphone.csv")
    ]
    assert auc(np.array(errors)) > 0.75


@pytest.mark.parametrize(("name", "murky", "least"), [("woman", False, 0.78), ("man", True, 0.7)])
def test_learning_is_accurate_and_steadier_than_the_generic_fit(name, murky, least):
    images, truths = zip(*stroll(name, 90, murky), strict=True)

    def misses(**settings):
        return np.array([face.points for (face,) in follow(images, **settings)]) - truths

    online, generic = misses(), misses(mode="generic", smoothing=0)
    assert (
        auc(
            np.array(
                [error(truth + miss, truth) for truth, miss in zip(truths, online, strict=True)]
            )
        )
        > least
    )
    assert np.abs(np.diff(online, axis=0)).mean() < 0.65 * np.abs(np.diff(generic, axis=0)).mean()


def test_the_same_input_gives_the_same_output():
    one, other = (follow(frame.image for frame in carphone()[:40]) for _ in range(2))
    assert_array_equal([faces[0].points for faces in one], [faces[0].points for faces in other])


@pytest.mark.parametrize(
    ("size", "degrees"), [(26, 0), (60, 40), (110, -40), (430, 0), (130, 90), (130, 180)]
)
def test_a_face_is_found_on_its_first_frame(size, degrees):
    image, truth = scene(("woman", 320, 240, size, degrees))
    (face,) = Tracker().update(image, 0)
    assert error(face.points, truth) < 0.05


@pytest.mark.parametrize(
    "form",
    [
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        lambda image: image.astype(np.uint16) * 257,
        lambda image: np.asfortranarray(image),
        lambda image: image.repeat(2, 1)[:, ::2],
    ],
)
def test_every_ordinary_array_gives_the_same_points(form):
    image, _ = scene(("woman", 150, 120), size=(321, 243))
    assert_allclose(follow([form(image)])[0][0].points, follow([image])[0][0].points, atol=0.05)


def test_colour_is_used_for_the_eyes_and_lips_alone():
    image, _ = scene(("woman", 150, 120), size=(321, 243))
    grey, colour = (
        follow([each])[0][0] for each in (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), image)
    )
    assert_allclose(grey.points[:36], colour.points[:36], atol=0.05)
    assert 0.05 < np.abs(grey.points - colour.points).max() < 1


def test_covered_points_and_those_outside_the_frame_lose_visibility():
    image, truth = scene(("woman", 320, 240, 150))
    covered = image.copy()
    covered[265:340, 320:410] = room()[330:405, 100:190]
    face = follow([image, covered])[1][0]
    assert (
        face.visibility[(truth > (327, 272)).all(1)].mean()
        < 0.3
        < 0.8
        < face.visibility[truth[:, 1] < 250].mean()
    )
    image, truth = scene(("woman", 45, 240, 150))
    assert follow([image])[0][0].visibility[truth[:, 0] < -5].max() == 0


def test_black_frozen_and_noisy_frames_claim_nothing_and_poison_nothing():
    image, rng = scene(("woman", 320, 240))[0], np.random.default_rng(0)
    junk = (
        [0 * image] * 15
        + [room()] * 30
        + [rng.integers(0, 256, image.shape, np.uint8) for _ in range(30)]
    )
    found = follow([image] * 20 + junk + [image] * 20)
    assert not any(found[20:95])
    assert found[-1][0].id == 0 and error(found[-1][0].points, found[19][0].points) < 0.005


@pytest.mark.parametrize("stamp", [lambda index: 0, lambda index: index % 7, lambda index: np.nan])
def test_odd_stamps_stop_nothing(stamp):
    tracker = Tracker()
    assert all(tracker.update(frame.image, stamp(frame.number)) for frame in carphone()[:20])


def test_a_track_starts_from_a_given_box_alone():
    image, _, truth = scene(("woman", 150, 240), ("man", 450, 240))
    tracker = Tracker(generic_detector=False)
    assert tracker.update(image, 0) == []
    tracker.start(385, 170, 130, 140)
    (face,) = tracker.update(image, 0.1)
    assert error(face.points, truth) < 0.04


def test_live_settings_change_and_others_refuse():
    image, *_ = scene(("woman", 150, 240), ("man", 450, 240))
    tracker = Tracker(max_faces=1)
    assert len(tracker.update(image, 0)) == 1
    tracker.configure(max_faces=4)
    assert len([tracker.update(image, index / 10) for index in range(1, 20)][-1]) == 2
    tracker.configure(max_faces=1)
    assert len(tracker.update(image, 2)) == 1
    with pytest.raises(InputError, match="mode cannot change"):
        tracker.configure(mode="generic")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"smothing": 1}, "did you mean smoothing"),
        ({"max_faces": 1000}, "1 to 64"),
        ({"coast": float("nan")}, "coast"),
        ({"mode": "offline"}, "track_recording"),
        ({"model": "dog"}, "cat9, face68"),
    ],
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Tracker(**settings)


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="has CUDA"
)
def test_cuda_never_falls_back_in_silence():
    with pytest.raises(InputError, match="onnxruntime-gpu"):
        Tracker(device="cuda")


@pytest.mark.parametrize(
    "image",
    [
        None,
        np.zeros((9, 9)),
        np.zeros((0, 9), np.uint8),
        np.zeros((9, 9, 2), np.uint8),
        np.broadcast_to(np.uint8(0), (30000, 30000)),
    ],
)
def test_a_bad_image_is_refused_and_tracking_goes_on(image):
    tracker = Tracker()
    with pytest.raises(InputError, match="image"):
        tracker.update(image, 0)
    assert tracker.update(carphone()[0].image, 1)


def test_a_face_that_was_detected_far_too_small_is_followed_from_its_fit():
    image, truth = scene(("woman", 320, 240, 150))
    fit = plain_fit(truth, Model("face68").mean_shape)
    for x, y in (-15, 20), (20, 0), (0, -25):
        small = Box(fit.box.x + x, fit.box.y + y, 0.3 * fit.box.size)
        track = Track(0, small, view_round(image, small), fit=fit, accepted=True)
        box, _ = Follower(track, image).follow(track, image)
        assert box.distance(fit.box) < 0.03
