"""Run in a network namespace of its own: a camera here, and the nodes in a second one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bags import compressed
from robot import Robot
from scenes import scene
from sensor_msgs.msg import CompressedImage

from pd2t_ros.nodes.builder import build

UP = (
    "ip link set lo up && ip addr add 10.7.0.{1}/24 dev {0} && ip link set {0} up "
    "&& ip route add default dev {0}"
)
WAIT = f'echo; read _ && {UP.format("far", 2)} && echo && read name && exec "$@" $name'
far = subprocess.Popen(
    [
        "unshare",
        "-n",
        "sh",
        "-c",
        WAIT,
        "-",
        sys.executable,
        "-m",
        "pd2t_ros",
        "run",
        "--namespace",
    ],
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
)
try:
    far.stdout.readline()
    link = f"ip link add near type veth peer name far netns {far.pid}"
    subprocess.run(f"{link} && {UP.format('near', 1)}", shell=True, check=True)
    print(file=far.stdin, flush=True)
    far.stdout.readline()
    while "state UP" not in subprocess.getoutput("ip link show near"):
        time.sleep(0.1)  # DDS uses only the links that are up when it starts
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "log").touch()
        robot = Robot(Path(folder))
        print(robot.namespace, file=far.stdin, flush=True)
        robot.connect(CompressedImage, "image/compressed")
        message = compressed(build, scene(("woman", 320, 240))[0], ".jpg", "jpeg")
        robot.film(message, lambda: sum(len(each.faces) for each in robot.faces) >= 30)
        robot.close()
finally:
    far.terminate()
    far.wait()
