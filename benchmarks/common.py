"""Where things are. DATA holds referee/ and data/; WORK is for clips, peers and results."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(sys.argv[1]).resolve()
WORK = Path(os.environ.get("PD2T_BENCH", ROOT / "build/bench")).resolve()
REFEREE, CLIPS, PEERS = DATA / "referee", WORK / "clips", WORK / "peers/bin/python"
PD2T = Path(sys.executable).with_name("pd2t")
SUITES = ("calm", "murky", "harsh", "real")

sys.dont_write_bytecode = True
sys.path += [str(REFEREE), str(ROOT / "test")]
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# The ROS wheels set these for this environment's libraries, which a child may not share.
CLEAN = {
    name: value
    for name, value in os.environ.items()
    if name != "LD_LIBRARY_PATH" and not name.startswith("_ROS_WHEELS")
}


def output(*command):
    environment = CLEAN | (
        {"PYTHONDONTWRITEBYTECODE": "1"} if REFEREE in Path(command[1]).parents else {}
    )
    ended = subprocess.run(
        [str(word) for word in command], env=environment, capture_output=True, text=True
    )
    if ended.returncode:
        sys.exit(ended.stderr)
    return ended.stdout


def prepare():
    """Make the clips, and an environment for Face Mesh, unless they are there."""
    if not PEERS.exists():
        output(sys.executable, "-m", "venv", PEERS.parents[1])
        packages = "ros-jazzy-rclpy[fastrtps]==7.1.6", "ros-jazzy-sensor-msgs"
        output(
            PEERS, "-m", "pip", "install", "-r", REFEREE / "requirements-facemesh.txt", *packages
        )
    if not (CLIPS / "boxes").exists():
        output(sys.executable, REFEREE / "make_clips.py", CLIPS)


def run_chosen(*parts):
    """The parts named after DATA on the command line, or else all."""
    for part in parts:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            print(f"\n# {part.__name__}", flush=True)
            part()
