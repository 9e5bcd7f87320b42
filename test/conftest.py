import os
import sys

import pytest
from hypothesis import settings

from pd2t_ros.process import use_one_thread

use_one_thread()
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# All ROS traffic stays on this machine, and away from a robot's usual domain.
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 40)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def pd2t(monkeypatch, capsys, tmp_path):
    """Runs the command in `tmp_path`; returns its status and all that it printed."""
    from pd2t_ros.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pd2t", *map(str, arguments)])
        status = main()
        return status, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def ros(tmp_path):
    pytest.importorskip("rclpy")
    from robot import Robot

    robot = Robot(tmp_path)
    yield robot
    robot.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip_in_ci((yield))


def _no_skip_in_ci(report):
    """There, only the files that are not in the repository may be missing."""
    if report.skipped and os.environ.get("CI") and "outside test file" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
