import csv
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import emerging, error, points_in, room, scene, stroll, write_video

from pd2t_ros import track_recording
from pd2t_ros.evaluation.metrics import auc
from pd2t_ros.formats.pts import write_pts
from pd2t_ros.models.fits import plain_fit
from pd2t_ros.models.folder import Model
from pd2t_ros.offline import rewind
from pd2t_ros.offline.tracks import ClipTracks, End, WholeTrack
from pd2t_ros.stages.identifier.people import Place


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    images, truths = zip(*stroll("woman", 75, murky=True), strict=True)
    return write_video(tmp_path_factory.mktemp("clip") / "a.mp4", images), np.array(truths)


def score(shapes, truths):
    return auc(np.array([error(*pair) for pair in zip(shapes, truths, strict=True)]))


def label(folder, shapes, gap):
    Path(folder).mkdir()
    for index in range(0, len(shapes), gap):
        write_pts(Path(folder, f"{index + 1:06}.pts"), shapes[index])


def test_offline_is_as_accurate_as_online_and_steadier(clip):
    video, truths = clip
    online, offline = (
        np.array([face.points for _, (face,) in track_recording(video, mode=mode)])
        for mode in ("online", "offline")
    )
    assert score(offline, truths) > score(online, truths) - 0.005
    assert (
        np.abs(np.diff(offline - truths, axis=0)).mean()
        < np.abs(np.diff(online - truths, axis=0)).mean()
    )


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_sparse_and_poor_landmarks_are_refined(pd2t, clip, preset):
    video, truths = clip
    label("init", truths + (9, -7), 30)
    assert (
        pd2t(
            "track",
            video,
            "--mode",
            "offline",
            "--preset",
            preset,
            "--init",
            "init",
            "--csv",
            "out.csv",
        )[0]
        == 0
    )
    assert score(points_in("out.csv"), truths) > 0.7


def test_subjects_come_from_the_given_boxes_alone_even_before_the_first(tmp_path):
    image, _, truth = scene(("woman", 150, 240), ("man", 450, 240))
    (tmp_path / "boxes.csv").write_text("frame,x,y,w,h\n12,390,170,120,140\n")
    found = list(
        track_recording(
            write_video(tmp_path / "a.mp4", [image] * 30), tmp_path / "boxes.csv", mode="offline"
        )
    )
    assert all(
        face.id == 0 and error(face.points, truth) < 0.04 for _, faces in found for face in faces
    )
    assert sum(len(faces) for _, faces in found) >= 28


def test_a_few_labels_in_any_markup_label_the_rest(pd2t, clip):
    video, truths = clip[0], clip[1][:, [0, 8, 16, 30, 36, 45, 48, 54]]
    given = truths.copy()
    given[25, 3] = np.nan
    label("labels", given, 25)
    arguments = (
        "--mode offline --model none --init labels --csv out.csv --to-label next --video a.mp4"
    )
    assert pd2t("track", video, *arguments.split())[0] == 0
    shapes, rows = points_in("out.csv"), csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [row["frame"] for row in rows if row["given"] == "1"] == ["1", "26", "51"]
    assert_allclose(shapes[::25], given[::25], atol=0.002)
    assert score(np.delete(shapes, 25, 0), np.delete(truths, 25, 0)) > 0.85
    wanted = {int(path.stem) for path in Path("next").iterdir()}
    assert wanted and not wanted & {1, 26, 51}


def test_tracks_are_clustered_into_people_and_no_id_changes_along_one(tmp_path):
    def shot(*heads):
        return [scene(*heads, size=(400, 240))[0]] * 15 + [room(400, 240)[::-1].copy()] * 20

    images = [emerging(step)[0] for step in range(20)] + [room(400, 240)[::-1].copy()] * 20
    images += shot(("man", 200, 120)) + [emerging(step)[0] for step in range(40)]
    images += shot(("man", 300, 120, 80), ("woman", 100, 120, 80))
    found = track_recording(write_video(tmp_path / "a.mp4", images), mode="offline")
    ids = [tuple(face.id for face in faces) for _, faces in found]
    assert [key for key, _ in groupby(ids)] == [(0,), (), (1,), (), (0,), (0, 1), ()]


@pytest.mark.parametrize("memory", [2**27, 2**20])
def test_a_track_goes_back_to_where_the_face_first_shows(tmp_path, monkeypatch, memory):
    monkeypatch.setattr(rewind, "_TUNING", rewind.Tuning(most_bytes=memory))
    # She is too small to be searched for, until she has come near.
    heads = [("woman", 160, 120, 34 + 1.5 * step) for step in range(50)]
    images = [room(320, 240)] * 5 + [scene(head, size=(320, 240))[0] for head in heads]
    video = write_video(tmp_path / "a.mp4", images)
    online, offline = (
        [
            frame.number
            for frame, faces in track_recording(video, mode=mode, smallest_face=0.5)
            if faces
        ]
        for mode in ("online", "offline")
    )
    assert online[0] > 25 and offline == list(range(6, 56))


@pytest.mark.parametrize(
    ("last", "x", "kept"),
    [(6, 102, 5), (8, 102, 5), (9, 102, 9), (6, 200, 6)],
    ids=["a slip", "the longest slip", "both go on", "another face"],
)
def test_a_track_that_slips_off_its_face_ends_where_the_next_begins(last, x, kept):
    mean_shape = Model("face68").mean_shape
    clip = ClipTracks(mean_shape)
    clip.laps = {frame: (frame, 0.04, False) for frame in range(1, 21)}
    for number, (frames, middle) in enumerate([(range(1, last + 1), 100), (range(6, 21), x)]):
        fit = plain_fit(70 * mean_shape + (middle, 100), mean_shape)
        end = End(frames[0], Place(fit.box, 0.04 * frames[0], 0))
        whole = clip.tracks[number] = WholeTrack(number, end, end, None, None)
        track = SimpleNamespace(reported_fit=fit, face_confidence=0.6, held=False)
        for frame in frames:
            clip.store(whole, frame, Place(fit.box, 0.04 * frame, 0), track)
    clip.trim_slips()
    assert clip.tracks[0].last.frame == kept
    shown = [[frame for frame in clip.laps if number in clip.boxes_at(frame)] for number in (0, 1)]
    assert shown == [list(range(1, kept + 1)), list(range(6, 21))]
