"""Speed and memory beside Face Mesh: run.py DATA [PART...]. Run nothing else meanwhile."""

import json
import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
from common import CLEAN, CLIPS, PD2T, PEERS, SUITES, WORK, output, prepare, run_chosen
from crowds import people, picture
from time_nodes import nodes, restarts

from pd2t_ros import Tracker
from pd2t_ros.sources.frames import Part
from pd2t_ros.sources.recordings import open_source

# A child's peak memory starts from its parent's, so a small parent measures it.
METER = """import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"""


def whole(*command):
    """Seconds and peak megabytes of a process."""
    start = time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-S", "-c", METER, *map(str, command)],
        env=CLEAN,
        capture_output=True,
        text=True,
    )
    assert "pd2t:" not in ended.stderr and "Traceback" not in ended.stderr, ended.stderr
    return np.array([time.perf_counter() - start, int(ended.stdout.split()[-1]) / 1024])


def frames():
    script = Path(__file__).with_name("time_frames.py")
    for case in (*SUITES, "nobody", "1080", "2160"):
        runs = (sys.executable, "pd2t"), (PEERS, "facemesh")
        ours, peer = (
            json.loads(output(python, script, sys.argv[1], name, case)) for python, name in runs
        )
        print(
            f"{case:7} {ours['mean']:.2f} ms against {peer['mean']:.2f}: wall "
            f"{ours['mean'] / peer['mean']:.2f}x, "
            f"cpu {ours['cpu'] / peer['cpu']:.2f}x, slowest 1% {ours['p99'] / peer['mean']:.1f}x"
        )


def networks():
    from clipio import read_frames

    from pd2t_ros.models.folder import Model
    from pd2t_ros.stages.lap import view_round

    model, tracker, seconds = Model("face68"), Tracker(), []
    for t, image in enumerate(read_frames(min(CLIPS.glob("calm/*/vid.*")))):
        boxes = [face.box for face in tracker.update(image, t / 30)]
        views, start = [view_round(image, box) for box in boxes], time.perf_counter()
        model.scorer.score(views, model.locator.locate(views, boxes))
        seconds.append(time.perf_counter() - start)
    peer = json.loads(
        output(PEERS, Path(__file__).with_name("time_frames.py"), sys.argv[1], "facemesh", "calm")
    )
    print(
        "localiser and evaluator, with their crops: "
        f"{1000 * np.median(seconds) / peer['mean']:.2f}x"
    )


def crowds():
    everyone = people(58)
    places = [(x, y) for y in (130, 350) for x in (85, 240, 400, 555)]

    def cost(present, absent=0):
        tracker, clock = Tracker(), count(0, 1 / 30)
        for who in everyone[8 : 8 + absent]:
            for image in [picture([(who, (320, 240))], 0)[0]] * 50:
                tracker.update(image, next(clock))
        images = [
            picture(list(zip(everyone[:present], places, strict=False)), t)[0] for t in range(100)
        ]
        for image in images + images[::-1]:
            tracker.update(image, next(clock))
        start = time.perf_counter()
        for image in (images + images[::-1]) * 5:
            assert len(tracker.update(image, next(clock))) >= present
        return time.perf_counter() - start

    one = cost(1)
    print(f"8 faces: {cost(8) / one:.2f}x one; one face with 50 absent: {cost(1, 50) / one:.2f}x")
    for size in (100, 26):
        waits = []
        for index, who in enumerate(everyone[:24]):
            tracker, (image, _) = Tracker(), picture([(who, places[index % 8])], 0, size)
            for t, empty in enumerate([picture([], 0)[0]] * (30 + index)):
                tracker.update(empty, t / 30)
            waits.append(
                next(
                    (wait for wait in range(1, 150) if tracker.update(image, (t + wait) / 30)),
                    np.inf,
                )
                / 30
            )
        print(
            f"a newcomer of {size} px is found in {np.median(waits):.2f} s, at worst "
            f"{max(waits):.2f}"
        )


def commands():
    from scenes import PHOTO, write_video

    images = [
        frame.image for frame in open_source(min(CLIPS.glob("calm/*/vid.*")), Part()).frames()
    ]
    video = WORK / "long.mp4"
    if not video.exists():
        write_video(video, (images + images[::-1]) * 20)
    start = time.perf_counter()
    length = sum(1 for _ in open_source(video, Part()).frames())
    decoding, tracker, tracking = time.perf_counter() - start, Tracker(), 0.0
    for frame in open_source(video, Part()).frames():
        start = time.perf_counter()
        tracker.update(frame.image, frame.seconds)
        tracking += time.perf_counter() - start
    seconds = whole(PD2T, "track", video, "--csv", WORK / "long.csv")[0]
    print(
        f"pd2t track, {length} frames: {seconds:.1f} s, "
        f"{seconds / (decoding + tracking):.2f}x decoding and Tracker"
    )
    for name, arguments in {"first result": ("track", PHOTO), "--help": ("--help",)}.items():
        print(f"{name}: {np.median([whole(PD2T, *arguments)[0] for _ in range(5)]):.2f} s")


def growth():
    from bags import write_bag
    from scenes import carphone, write_video

    costs = []
    for length in (1200, 12000):
        video, bag, table = (WORK / f"{length}{suffix}" for suffix in (".mp4", "_bag", ".csv"))
        clip = (carphone() + carphone()[::-1]) * (length // 240)
        if not bag.exists():
            write_video(video, [frame.image for frame in clip])
            write_bag(
                bag,
                [frame._replace(seconds=index / 30) for index, frame in enumerate(clip)],
                png=True,
            )
        runs = {
            "online": ("track", video),
            "offline": ("track", video, "--mode", "offline", "--csv", table),
            "bag": ("track", bag),
            "evaluate": ("evaluate", table, "--labels", table, "--report", WORK / "report.html"),
        }
        costs.append({name: whole(PD2T, *arguments) for name, arguments in runs.items()})
    for name in runs:
        print(
            "{} at ten times the length: time {:.1f}x, memory {:.2f}x".format(
                name, *costs[1][name] / costs[0][name]
            )
        )
    print(f"offline takes {costs[1]['offline'][0] / costs[1]['online'][0]:.1f}x the time of online")


if __name__ == "__main__":
    prepare()
    print(f"{os.cpu_count()} cores")
    run_chosen(frames, networks, crowds, commands, growth, nodes, restarts)
