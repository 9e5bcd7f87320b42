"""What the refiner learns must help, and must never hurt."""

from functools import cache

import numpy as np
import pytest
from scenes import outside, stroll

from pd2t_ros import Tracker, track_recording
from pd2t_ros.maths.pose import euler_xyz


@cache
def walk():
    return tuple(zip(*stroll("woman", 150, murky=True), strict=True))


def wander(**settings):
    """How far the unfiltered points stray from their own mean error, once the face is learned."""
    tracker, (images, truths) = Tracker(smoothing=0, **settings), walk()
    points = [tracker.update(image, index / 30)[0].points for index, image in enumerate(images)]
    misses = np.subtract(points, truths)[60:]
    return np.linalg.norm(misses - misses.mean(0), axis=2).mean()


def test_the_aam_places_points_more_consistently_than_the_localiser():
    assert wander() < 0.85 * wander(refiner="none")


@pytest.mark.parametrize("adapt", ["both", "regressors"])
def test_the_cascade_gains_by_adapting(adapt):
    assert wander(refiner="cascade", adapt=adapt) < 0.99 * wander(refiner="cascade", adapt="none")


def test_a_head_that_turns_to_profile_keeps_its_id_and_its_yaw():
    def yaws(mode):
        found = []
        for _, faces in track_recording(outside("data/wild/interview/vid.mp4"), mode=mode):
            assert [face.id for face in faces] == [0, 1]
            found.append([euler_xyz(face.pose.rotation)[1] for face in faces])
        return np.abs(np.degrees(found))

    online, generic = yaws("online"), yaws("generic")
    turned = generic > 35
    assert generic.max() > 60 and np.mean((generic - online)[turned] > 8) <= 0.01
