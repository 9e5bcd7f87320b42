import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from bags import write_bag
from scenes import VIDEO, carphone, points_in, write_video

from pd2t_ros.jobs.batch import plan_jobs
from pd2t_ros.jobs.job import Job
from pd2t_ros.jobs.output import read_record
from pd2t_ros.settings import Settings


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


def test_every_file_is_accounted_for_and_no_two_share_a_result(tmp_path):
    recordings = ["a.mp4", "a.ts", "a.ts.avi", "b.bag.active", "runs/x_1.mcap", "runs/x_2.mcap"]
    others = ["day/day_0.mcap", "day/day_1.mcap", "notes.txt", "1.png", "../far/h.mp4"]
    for name in recordings + others:
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (tmp_path / "in/linked").symlink_to(tmp_path / "far")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    jobs, found = plan_jobs(Job(tmp_path / "in", Settings()), tmp_path / "out", ["csv"])
    inputs = {str(job.input.relative_to(tmp_path / "in")) for job in jobs}
    assert inputs == {*recordings, "day", "linked/h.mp4"}
    assert len({job.outputs.csv for job in jobs}) == len(jobs)
    assert {Path(what).name for what, _ in found.skipped} == {"notes.txt", "1.png", "loop"}


def test_a_changed_input_of_the_same_size_changes_the_record(tmp_path):
    job = Job(tmp_path / "a.mp4", Settings(), init=tmp_path / "a.csv")
    records = []
    for video, init in ("aa", "ab", "bb", "aa"):
        job.input.write_text(video)
        job.init.write_text(init)
        records.append(job.record())
    assert records[0] != records[1] != records[2] and records[3] == records[0]


def test_a_signal_to_a_batch_closes_its_workers_outputs(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.mp4").symlink_to(VIDEO)
    arguments = ["track", tmp_path / "in", "--out", tmp_path / "out", "--formats", "csv,coco"]
    table = tmp_path / "out/a.csv"
    with subprocess.Popen([sys.executable, "-m", "pd2t_ros", *arguments]) as batch:
        # Once a frame is written, every output is open.
        while batch.poll() is None and not (table.exists() and table.read_text().count("\n") > 1):
            time.sleep(0.005)
        batch.send_signal(signal.SIGHUP)
    record = read_record(tmp_path / "out/a.json")
    assert batch.returncode == 130 and record["written"] and not record["finished"]
