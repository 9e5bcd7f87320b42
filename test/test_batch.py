import threading
import time
from pathlib import Path

import pytest
from bags import write_bag
from scenes import carphone, points_in, write_video


@pytest.fixture
def recordings(pd2t):
    Path("in/114").mkdir(parents=True)
    for name in ("a.mp4", "a.mkv", "114/vid.mp4"):
        write_video(Path("in", name), [frame.image for frame in carphone()[:10]])
    write_bag(Path("in/day"), carphone()[:10])
    Path("in/bad.mp4").write_text("no video")


def check_results(status, text):
    assert status == 1 and "bad.mp4 is not a video" in text and "4 tracked" in text
    counts = {path.name: len(points_in(path)) for path in Path("out").glob("*.csv")}
    assert counts == dict.fromkeys(["a.mp4.csv", "a.mkv.csv", "114.csv", "day.csv"], 10)


def test_a_bad_file_stops_no_other_and_a_rerun_skips_the_finished(pd2t, recordings):
    check_results(*pd2t("track", "in", "--out", "out", "--jobs", 2))
    Path("in/bad.mp4").unlink()
    Path("out/day.csv").unlink()
    assert "1 tracked, 3 finished before" in pd2t("track", "in", "--out", "out")[1]
    assert "4 tracked" in pd2t("track", "in", "--out", "out", "--mode", "generic", "--jobs", 2)[1]


def test_a_cluster_survives_a_lost_worker(pd2t, recordings):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        killed = []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                busy = [
                    each.name
                    for each in list(cluster.scheduler.workers.values())
                    if each.processing
                ]
                if busy:
                    cluster.workers[busy[0]].process.process._process.kill()
                    killed.append(busy[0])
                time.sleep(0.02)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        outcome = pd2t("track", "in", "--out", "out", "--scheduler", cluster.scheduler_address)
        killer.join()
    assert killed
    check_results(*outcome)
