"""Prints what pip must add to a ROS install, and pins NumPy so that pip leaves it alone."""

from importlib.util import find_spec

import numpy

PACKAGES = {
    "av": "av>=14.1",
    "numba": "numba",
    "onnxruntime": "onnxruntime>=1.16",
    "rich": "rich",
    "rosbags": "rosbags>=0.11.9",
    "typer": "typer>=0.12",
}
missing = [wanted for module, wanted in PACKAGES.items() if not find_spec(module)]
print(f"numpy=={numpy.__version__}", *missing)
