"""Adds to a ROS install's environment what it lacks, and replaces nothing that ROS relies on."""

import subprocess
import sys
from importlib.util import find_spec

import numpy

PACKAGES = {
    "av": "av>=14.1",
    # 0.58.0 claims to suit NumPy 1.21, and does not.
    "numba": "numba<0.58" if numpy.__version__.startswith("1.21.") else "numba",
    "rich": "rich",
    "rosbags": "rosbags>=0.11.9",
    "threadpoolctl": "threadpoolctl>=3",
    "typer": "typer>=0.12",
}
PIP = [sys.executable, "-m", "pip", "install", "--prefer-binary"]

missing = [wanted for module, wanted in PACKAGES.items() if not find_spec(module)]
subprocess.run([*PIP, f"numpy=={numpy.__version__}", *missing], check=True)
if not find_spec("onnxruntime"):
    # It asks for NumPy 1.21.6, and works with Humble's 1.21.5. Inference needs nothing else.
    subprocess.run([*PIP, "--no-deps", "onnxruntime>=1.16"], check=True)
