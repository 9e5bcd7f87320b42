"""Runs Intel's networks, with the `openvino` extra."""

import sys
from pathlib import Path
from typing import Any, cast

from pd2t_ros.errors import InputError


def read_network(path: Path) -> Any:
    try:
        return _openvino().Core().read_model(path)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1]
        raise InputError(f"cannot load {path}; is its .bin file beside it? {reason}") from error


def compile_network(model: Any, precision: str) -> Any:
    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": precision}
    return _openvino().Core().compile_model(model, "CPU", options)


def _openvino() -> Any:
    # Importing it reports to its maker's telemetry, unless that package seems to be absent.
    sys.modules.setdefault("openvino_telemetry", cast(Any, None))
    try:
        import openvino
    except ImportError as error:
        raise InputError("Intel's networks need OpenVINO: install the openvino extra") from error
    return openvino
