"""Faces are found at once, wherever the last ones were."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import error, outside, paste, room, scene

from pd2t_ros import Tracker, track_recording


def test_everyone_is_found_on_the_first_frame_after_a_cut():
    tracker, other_room = Tracker(), room()[::-1, ::-1].copy()
    for index in range(20):
        tracker.update(scene(("woman", 200, 240))[0], index / 30)
    truths = [paste(other_room, "woman", 520, 380, 45), paste(other_room, "man", 130, 130, 150)]
    faces = tracker.update(other_room, 20 / 30)
    assert len(faces) == 2
    assert all(min(error(face.points, truth) for face in faces) < 0.06 for truth in truths)


@pytest.mark.parametrize("place", [(x, y) for x in (60, 320, 580) for y in (60, 420)])
def test_a_lost_face_is_soon_found_in_any_part_of_the_frame(place):
    tracker = Tracker(pictorial_detector=False)
    for index in range(10):
        tracker.update(scene(("woman", 320, 240, 50))[0], index / 30)
    image, _ = scene(("woman", *place, 50))
    assert any(tracker.update(image, index / 30) for index in range(10, 15))


def test_a_folder_of_unrelated_photographs_has_each_face_and_its_files_name(pd2t):
    Path("photos").mkdir()
    names = ["=a.png", "b, c.png", "d.png", "e.png"]
    for index, name in enumerate(names):
        canvas = np.roll(room()[:: (-1) ** index], 170 * index, 1)
        paste(
            canvas,
            ("woman", "man")[index % 2],
            120 + 130 * index,
            130 + 70 * index,
            160 - 35 * index,
        )
        cv2.imwrite(f"photos/{name}", canvas)
    assert pd2t("track", "photos", "--csv", "out.csv")[0] == 0
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["file"] for row in rows] == ["'=a.png", *names[1:]]
    assert [(row["face_id"], row["track_id"]) for row in rows] == list(
        zip("0101", "0123", strict=True)
    )


def test_a_face_on_its_side_does_not_hide_upright_ones():
    tracker = Tracker()
    lying, upright = ("woman", 180, 240, 130, 90), ("man", 480, 240, 90)
    assert [tracker.update(scene(lying)[0], index / 30) for index in range(5)][-1]
    both = scene(lying, upright)[0]
    assert len([tracker.update(both, index / 30) for index in range(5, 50)][-1]) == 2


def test_cat9_follows_a_real_cat_under_one_id():
    found = track_recording(outside("data/cats/white_cat.mp4"), model="cat9")
    ids = [[face.id for face in faces if face.points.shape == (9, 2)] for _, faces in found]
    assert ids == [[0]] * len(ids)
