import csv
import json
import shutil
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from bags import EPOCH, write_bag
from numpy.testing import assert_allclose
from rosbags.highlevel import AnyReader
from scenes import PHOTO, VIDEO, carphone, points_in, room, write_video

from pd2t_ros import Tracker
from pd2t_ros.formats.bag_writer import BagBuilder
from pd2t_ros.formats.labels import read_annotations
from pd2t_ros.formats.messages import header_message
from pd2t_ros.formats.video import VideoWriter
from pd2t_ros.sources.frames import Part
from pd2t_ros.sources.recordings import open_source

FRAMES = carphone()[:24]


@pytest.fixture(scope="module")
def expected():
    tracker = Tracker()
    return np.array([tracker.update(frame.image, frame.seconds)[0].points for frame in FRAMES])


def rows(name="out.csv"):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def test_every_output_holds_the_trackers_points_and_has_its_record(pd2t, expected):
    outputs = {
        "--csv": "é a.csv",
        "--pts": "pts",
        "--coco": "a.json",
        "--bag": "bag",
        "--video": "a.mp4",
    }
    assert pd2t("track", VIDEO, "--end", 0.79, "--ros4hri", *sum(outputs.items(), ()))[0] == 0
    for name in list(outputs.values())[:-1]:
        assert_allclose(
            [annotation.points for annotation in read_annotations(Path(name))], expected, atol=0.002
        )
        record = json.loads(Path(f"{name}.run.json").read_text())
        assert (
            record["finished"]
            and record["settings"]["mode"] == "online"
            and record["model"]["sha256"]
        )
    assert len(list(open_source(Path("a.mp4"), Part()).frames())) == len(FRAMES)
    with AnyReader([Path("bag")]) as reader:  # by its own definitions alone
        messages = {
            each.topic: reader.deserialize(raw, each.msgtype) for each, _, raw in reader.messages()
        }
    assert (
        messages["/humans/faces/tracked"].ids == ["f_0"]
        and len(messages["/humans/faces/f_0/landmarks"].landmarks) == 70
    )
    assert [each.child_frame_id for each in messages["/tf"].transforms] == ["face_f_0", "gaze_f_0"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bag", {}),
        ("bag", {"kind": "sqlite3"}),
        ("bag", {"kind": "sqlite3", "compression": "MESSAGE"}),
        ("bag", {"compression": "FILE", "png": True}),
        ("a.bag", {"kind": "ros1"}),
    ],
    ids=str,
)
def test_a_bag_gives_the_videos_points_and_its_stamps(pd2t, expected, name, options):
    write_bag(Path(name), FRAMES, **options)
    assert pd2t("track", name, "--csv", "out.csv")[0] == 0
    assert_allclose(points_in("out.csv"), expected, atol=0.002)
    assert rows()[0]["stamp_sec"] == str(EPOCH // 10**9)


def test_a_split_bag_without_metadata_is_read_in_order(pd2t, expected):
    Path("bag").mkdir()
    for number, frames in ((2, FRAMES[:9]), (10, FRAMES[9:])):
        next(write_bag(Path(f"p{number}"), frames).glob("*.mcap")).rename(f"bag/b_{number}.mcap")
    assert pd2t("track", "bag", "--csv", "out.csv")[0] == 0
    assert_allclose(points_in("out.csv"), expected, atol=0.002)


def test_several_image_topics_or_none_are_listed(pd2t):
    write_bag(Path("two"), FRAMES[:2], topics=("/left", "/right"))
    write_bag(Path("none"), [], extra=[("/chatter", BagBuilder()("std_msgs/String", data="hi"))])
    assert "/left, /right" in pd2t("track", "two")[1] and "/chatter" in pd2t("track", "none")[1]
    assert pd2t("track", "two", "--topic", "right")[0] == 0


def test_range_follows_camera_info_a_calibration_file_or_the_field_of_view(pd2t):
    build, k = BagBuilder(), [400.0, 0, 87.5, 0, 400, 71.5, 0, 0, 1]
    info = build(
        "sensor_msgs/CameraInfo",
        header=header_message(build, 0, ""),
        width=176,
        height=144,
        distortion_model="",
        d=np.zeros(0),
        k=np.array(k),
        r=np.zeros(9),
        p=np.zeros(12),
        binning_x=0,
        binning_y=0,
        roi=build(
            "sensor_msgs/RegionOfInterest",
            x_offset=0,
            y_offset=0,
            width=0,
            height=0,
            do_rectify=False,
        ),
    )
    write_bag(Path("bag"), FRAMES[:1], extra=[("/camera/camera_info", info)])
    Path("lens.yaml").write_text(
        json.dumps({"image_width": 176, "image_height": 144, "camera_matrix": {"data": k}})
    )
    ranges = []
    for arguments in (
        ["bag"],
        [VIDEO, "--calibration", "lens.yaml"],
        [VIDEO, "--field-of-view", 24.815],
        [VIDEO],
    ):
        pd2t("track", *arguments, "--end", 0.01, "--csv", "out.csv")
        ranges.append(float(rows()[0]["pose_Tz"]))
    assert_allclose(ranges[:3], ranges[0], atol=0.5)
    assert ranges[3] < ranges[0] / 2


def test_a_folder_of_frames_is_in_natural_order_and_an_empty_frame_has_a_row(pd2t):
    Path("in").mkdir()
    for number, image in ((9, FRAMES[0].image), (10, room(176, 144))):
        cv2.imwrite(f"in/f{number}.png", image)
    assert pd2t("track", "in", "--csv", "out.csv")[0] == 0
    assert [(row["frame"], row["success"]) for row in rows()] == [("1", "1"), ("2", "0")]
    assert pd2t("track", PHOTO)[1].startswith("1 frames, 1 with a face")


def test_times_are_the_videos_own(pd2t):
    writer = VideoWriter(Path("a.mp4"))
    for frame, seconds in zip(FRAMES, (0, 0.1, 0.5, 0.52, 2), strict=False):
        writer.write(frame.image, seconds)
    writer.close()
    assert pd2t("track", "a.mp4", "--start", 0.3, "--csv", "out.csv")[0] == 0
    assert [(row["frame"], float(row["timestamp"])) for row in rows()] == [
        ("3", 0.5),
        ("4", 0.52),
        ("5", 2),
    ]


def test_a_phone_video_comes_out_upright(tmp_path):
    content = write_video(tmp_path / "a.mp4", [np.rot90(FRAMES[0].image).copy()] * 2).read_bytes()
    at = content.index(
        struct.pack(">9i", 65536, 0, 0, 0, 65536, 0, 0, 0, 2**30), content.index(b"tkhd")
    )
    (tmp_path / "a.mp4").write_bytes(
        content[:at] + struct.pack(">5i", 0, 65536, 0, -65536, 0) + content[at + 20 :]
    )
    assert (
        np.abs(
            next(open_source(tmp_path / "a.mp4", Part()).frames()).image.astype(int)
            - FRAMES[0].image
        ).mean()
        < 6
    )


@pytest.mark.parametrize("mode", ["online", "offline"])
@pytest.mark.parametrize("kind", ["a.mp4", "a.mkv", "bag"])
def test_a_truncated_recording_yields_its_frames_and_says_so(pd2t, kind, mode):
    if kind == "bag":
        file = next(write_bag(Path(kind), carphone()[:60]).glob("*.mcap"))
    else:
        file = write_video(Path(kind), [frame.image for frame in carphone()[:60]])
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    status, text = pd2t("track", kind, "--csv", "out.csv", "--mode", mode)
    assert status == 1 and "truncated" in text and 20 < len(points_in("out.csv")) < 60


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.mp4", "missing.mp4 does not exist"),
        ("empty.mp4", "empty.mp4 is empty"),
        ("text.mp4", "text.mp4 is not a video"),
        ("text.bag", "text.bag is not a bag"),
        ("a.mp4 --cvs x", "--cvs"),
        ("a.mp4 --mode quick", "mode is 'quick'"),
        ("a.mp4 --set cost=1", "did you mean coast"),
        ("a.mp4 --video a.mp4", "would overwrite the input"),
        ("a.mp4 --pts .", "would overwrite the input"),
        ("a.mp4 --coco old.csv", "two outputs"),
        ("a.mp4 --start 99", "no frame"),
        ("a.mp4 --model none", "needs --mode offline"),
        ("a.mp4 --init text.mp4", "needs a header"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(pd2t, arguments, cause):
    shutil.copy(VIDEO, "a.mp4")
    for name, text in {
        "empty.mp4": "",
        "text.mp4": "hello",
        "text.bag": "hello",
        "old.csv": "kept",
    }.items():
        Path(name).write_text(text)
    status, text = pd2t("track", *arguments.split(), "--csv", "old.csv", "--overwrite")
    assert status and cause in text and text.count("\n") == 1
    assert (
        Path("old.csv").read_text() == "kept" and Path("a.mp4").read_bytes() == VIDEO.read_bytes()
    )


def test_a_full_disk_is_named(pd2t):
    assert pd2t("track", PHOTO, "--csv", "/dev/full") == (
        1,
        "pd2t: cannot write /dev/full: No space left on device\n",
    )
