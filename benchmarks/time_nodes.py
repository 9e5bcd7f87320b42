"""Latency, idle load, memory and recovery of the nodes."""

import os
import subprocess
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from common import CLEAN, CLIPS, PEERS, ROOT, WORK

# The camera, ours and the peer all get the transport that the launch file sets.
TRANSPORT = {
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(ROOT / "config/fastdds_shm.xml"),
    "MALLOC_MMAP_THRESHOLD_": "33554432",
    "MALLOC_TRIM_THRESHOLD_": "134217728",
}


def robot():
    from robot import Robot

    os.environ.update(TRANSPORT)
    (WORK / "log").write_text("")
    return closing(Robot(WORK))


def usage(ros):
    """CPU seconds, resident megabytes and threads of its processes."""
    rows = [
        Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split()
        for each in ros.processes.values()
    ]
    return np.sum(
        [((int(row[11]) + int(row[12])) / 100, int(row[21]) / 256, int(row[17])) for row in rows], 0
    )


def latency(ros, kind, topic, images):
    """Median milliseconds at 30 Hz, and the frames that got no answer."""
    from pd2t_ros.formats.messages import header_message, image_message
    from pd2t_ros.nodes.builder import build

    sent, heard = {}, {}
    ros.node.destroy_subscription(
        next(each for each in ros.node.subscriptions if each.topic == "faces")
    )
    ros.node.create_subscription(
        kind,
        topic,
        lambda answer: heard.setdefault(answer.header.frame_id, time.perf_counter()),
        10,
    )
    ros.camera = ros.node.create_publisher(
        type(image_message(build, header_message(build, 0, ""), images[0])), "image", 1
    )
    ros.film(images[0], lambda: len(heard) > 60)
    for image in images:
        message = image_message(build, header_message(build, 0, ""), image)
        sent[f"c{ros.frames + 1}"] = start = time.perf_counter()
        ros.send(message)
        ros.pause(start + 1 / 30 - time.perf_counter() - 0.005)
    ros.pause(0.5)
    return 1000 * np.median([heard[key] - sent[key] for key in sent if key in heard]), len(
        sent.keys() - heard.keys()
    )


def nodes():
    from clipio import read_frames
    from sensor_msgs.msg import JointState

    from pd2t_ros.msg import Faces

    clip = list(islice(read_frames(min(CLIPS.glob("calm/*/vid.*"))), 300))
    for images in (clip, [cv2.resize(image[60:420], (1280, 720)) for image in clip]):
        with robot() as ros:
            command = [
                PEERS,
                Path(__file__).with_name("facemesh_node.py"),
                "--ros-args",
                "-r",
                f"__ns:=/{ros.namespace}",
            ]
            ros.processes["peer"] = subprocess.Popen(
                command, env=CLEAN | TRANSPORT, stderr=subprocess.DEVNULL
            )
            peer, _ = latency(ros, JointState, "mesh", images)
        for composed, name in (("true", "composed"), ("false", "five processes")):
            with robot() as ros:
                ros.launch(composed=composed)
                ours, dropped = latency(ros, Faces, "faces", images)
                before = usage(ros)
                ros.pause(10)
                print(
                    f"{len(images[0])}p {name}: {ours:.2f} ms against {peer:.2f}, "
                    f"{ours / peer:.2f}x; {dropped} dropped; "
                    f"{before[1]:.0f} MB; idle {10 * (usage(ros) - before)[0]:.1f}% of a core"
                )


def restarts():
    from scenes import carphone

    from pd2t_ros.nodes.main import STAGES

    image = carphone()[0].image
    with robot() as ros:
        ros.launch()
        ros.connect()
        ros.film(image, lambda: len(ros.faces) > 60)
        for name in STAGES:
            ros.kill(name)
            ros.film(image, lambda end=ros.frames + 15: ros.frames > end)
            ros.faces.clear()
            start = time.perf_counter()
            ros.start(name)
            ros.film(image, lambda: any(each.faces for each in ros.faces))
            print(f"tracking is back {time.perf_counter() - start:.2f} s after {name} starts")
