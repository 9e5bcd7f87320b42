"""Times one tracker on one case, in either environment: DATA TRACKER CASE. Prints milliseconds."""

import json
import sys
import time
from itertools import islice

import cv2
import numpy as np
from common import CLIPS, DATA


def clips_of(case):
    from clipio import read_frames

    if case == "nobody":
        for path in sorted(DATA.glob("data/backgrounds/test/*.jpg"))[:10]:
            yield [cv2.resize(cv2.imread(str(path)), (640, 480))] * 300
    elif case[0].isdigit():  # a height
        size = int(case) * 16 // 9, int(case)
        frames = islice(read_frames(sorted(CLIPS.glob("calm/*/vid.*"))[0]), 100)
        frames = [cv2.resize(frame[60:420], size) for frame in frames]
        yield (frames + frames[::-1]) * 2
    else:
        yield from (list(read_frames(video)) for video in sorted(CLIPS.glob(f"{case}/*/vid.*")))


if __name__ == "__main__":
    from peers import TRACKERS

    wall, cpu = [], 0.0
    for index, frames in enumerate(clips_of(sys.argv[3])):
        if not index:  # loading is timed as the start, not here
            warm = TRACKERS[sys.argv[2]]()
            for frame in frames[:300]:
                warm(frame)
        track = TRACKERS[sys.argv[2]]()
        cpu -= time.process_time()
        for frame in frames:
            start = time.perf_counter()
            track(frame)
            wall.append(1000 * (time.perf_counter() - start))
        cpu += time.process_time()
    print(
        json.dumps(
            {"mean": np.mean(wall), "p99": np.percentile(wall, 99), "cpu": 1000 * cpu / len(wall)}
        )
    )
