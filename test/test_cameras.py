import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from bags import ENCODINGS, compressed, encoded
from rclpy.qos import ReliabilityPolicy
from scenes import carphone, error, scene
from sensor_msgs.msg import CompressedImage, Image

from pd2t_ros.formats.messages import outcome_of
from pd2t_ros.nodes.builder import build

IMAGE, TRUTH = scene(("woman", 160, 120, 100), size=(320, 240))


def test_each_encoding_gives_the_same_points_and_bad_images_harm_nothing(ros):
    ros.launch(composed="true")
    ros.connect()

    def points(message):
        for _ in range(12):
            ros.show(message)
        return outcome_of(ros.faces[-1]).faces[0].points

    plain = points(IMAGE)
    for encoding in ENCODINGS:
        found = points(encoded(build, IMAGE, encoding, padding=3, big=True, bits=12))
        assert np.linalg.norm(found - plain, axis=1).mean() < 0.5, encoding
    cut, depth = encoded(build, IMAGE, "bgr8"), encoded(build, IMAGE, "bgra8")
    cut.data, depth.encoding = cut.data[:999], "32FC1"
    for message, cause in ((cut, "truncated"), (depth, "depth, not a picture")):
        ros.film(message, lambda cause=cause: cause in ros.log)
        ros.send(message)
        assert ros.show(IMAGE) and ros.log.count(cause) == 1
    for stamp in (0, 0, 5 * 10**9, 5 * 10**9, 10**9):
        assert ros.show(IMAGE, stamp) and ros.faces[-1].header.stamp.sec == stamp // 10**9
    larger = [ros.show(cv2.resize(IMAGE, (640, 480))) for _ in range(10)][-1]
    assert larger[0].box.size == pytest.approx(200, rel=0.1)


def test_a_best_effort_compressed_camera_upside_down_works_by_default(ros):
    ros.launch(composed="true")
    ros.connect(CompressedImage, "image/compressed", reliability=ReliabilityPolicy.BEST_EFFORT)
    ros.film(
        compressed(build, IMAGE[::-1, ::-1], ".jpg", "png"),
        lambda: ros.faces and ros.faces[-1].faces,
    )
    assert error(outcome_of(ros.faces[-1]).faces[0].points, (319, 239) - TRUTH) < 0.04


def test_silence_names_the_topic_and_those_that_exist(ros):
    ros.node.create_publisher(Image, "front/image_raw", 1)
    ros.launch(composed="true")
    ros.until(lambda: f"nobody publishes /{ros.namespace}/image;" in ros.log)
    assert f"/{ros.namespace}/front/image_raw" in ros.log


def test_a_camera_faster_than_the_tracker_leaves_no_queue(ros):
    ros.launch()
    ros.connect()
    ros.show(carphone()[0].image)
    for frame in carphone() * 5:
        ros.send(frame.image)
    ros.until(lambda: ros.faces[-1].header.frame_id == f"c{ros.frames}")
    assert ros.faces[-1].frame < ros.frames / 2


def test_camera_and_nodes_on_two_hosts():
    if subprocess.run(
        "unshare -rn ip link add near type veth peer name far", shell=True, capture_output=True
    ).returncode:
        pytest.skip("this user cannot make network namespaces")
    # Discovery crosses the link between two private namespaces, and can reach nothing else.
    environment = os.environ | {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_LOCALHOST_ONLY": "0",
    }
    command = ["unshare", "-rn", sys.executable, Path(__file__).with_name("two_hosts.py")]
    assert subprocess.run(command, env=environment, timeout=200).returncode == 0
