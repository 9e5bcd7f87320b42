"""rclpy's message classes and arrays."""

from array import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np


@cache
def message_class(kind: str) -> Any:
    package, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


class RosBuilder:
    def __call__(self, kind: str, /, **fields: Any) -> Any:
        return message_class(kind)(**fields)

    def array(self, values: np.ndarray) -> Any:
        """rclpy takes an `array` whole, and anything else number by number."""
        return array(values.dtype.char, values.tobytes())


build = RosBuilder()
