"""A camera's geometry, which turns pixels into rays."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pd2t_ros.documents import read_yaml
from pd2t_ros.errors import InputError

_COEFFICIENTS = {False: (4, 5, 8, 12, 14), True: (4,)}


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    fisheye: bool = False

    def __post_init__(self) -> None:
        sizes = self.width, self.height, self.fx, self.fy
        if not (
            math.isfinite(sum([*sizes, self.cx, self.cy, *self.distortion])) and min(sizes) > 0
        ):
            raise InputError(
                "the camera's size and focal lengths must be positive, and all else finite"
            )
        if any(self.distortion) and len(self.distortion) not in _COEFFICIENTS[self.fisheye]:
            raise InputError(
                f"no distortion model of this kind has {len(self.distortion)} coefficients"
            )

    @staticmethod
    def from_field_of_view(width: int, height: int, degrees: float) -> "Camera":
        focal = max(width, height) / 2 / math.tan(math.radians(degrees) / 2)
        return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @staticmethod
    def from_info(info: Any) -> "Camera | None":
        """From a CameraInfo message of ROS 1 or 2; None if it is uncalibrated."""
        k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
        if k[0] == 0 or not (info.width and info.height):
            return None
        across, down, roi = max(info.binning_x, 1), max(info.binning_y, 1), info.roi
        return Camera(
            (roi.width or info.width) // across,
            (roi.height or info.height) // down,
            float(k[0] / across),
            float(k[4] / down),
            float((k[2] - roi.x_offset) / across),
            float((k[5] - roi.y_offset) / down),
            tuple(map(float, d)),
            info.distortion_model == "equidistant",
        )

    @staticmethod
    def from_file(path: str | Path) -> "Camera":
        """From the YAML file that ROS's camera_calibration writes."""
        content = read_yaml(Path(path))
        try:
            fx, _, cx, _, fy, cy, *_ = map(float, content["camera_matrix"]["data"])
            size = int(content["image_width"]), int(content["image_height"])
            distortion = tuple(
                map(float, content.get("distortion_coefficients", {}).get("data", ()))
            )
            return Camera(
                *size, fx, fy, cx, cy, distortion, content.get("distortion_model") == "equidistant"
            )
        except KeyError as error:
            raise InputError(
                f"{path} is not a ROS camera calibration: it has no {error}"
            ) from error
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a ROS camera calibration: {error}") from error

    def resized(self, width: int, height: int) -> "Camera":
        """The same lens, for frames that have been scaled."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return replace(
            self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=cx, cy=cy
        )

    def rays(self, points: np.ndarray) -> np.ndarray:
        """Where the rays through (n, 2) pixels meet the plane z = 1."""
        rays: np.ndarray = (points - (self.cx, self.cy)) / (self.fx, self.fy)
        if not (self.fisheye or any(self.distortion)):
            return rays
        undistort: Any = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        coefficients = np.array(self.distortion if any(self.distortion) else [0.0] * 4)
        return np.asarray(undistort(rays[:, None], np.eye(3), coefficients)).reshape(-1, 2)
