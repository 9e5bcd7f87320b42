"""The settings that only nodes have."""

from dataclasses import dataclass
from typing import Literal

from pd2t_ros.settings import check_limits, setting


@dataclass(frozen=True)
class NodeSettings:
    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
    reliability: Literal["auto", "reliable", "best_effort"] = setting(
        "auto", "Of the camera subscriptions; auto matches the publisher."
    )
    transport: Literal["auto", "raw", "compressed"] = setting(
        "auto", "auto reads image, or image/compressed if only that is published."
    )
    lap_timeout: float = setting(
        0.25,
        "Seconds after which a frame that has not come round counts as late. It is given up "
        "only if it proves to be lost.",
        (0.01, 600.0),
        live=True,
    )
    ros4hri: bool = setting(False, "Publish under /humans, as REP-155 says. Needs hri_msgs.")
    people_folder: str = setting("", "Where people are saved and loaded; empty turns that off.")

    def __post_init__(self) -> None:
        check_limits(self)


@dataclass(frozen=True)
class ReplaySettings:
    input: str = setting("", "The video, bag, folder of frames or camera to play.")
    topic: str = setting("", "The bag's image topic, if it has several.")
    speed: float = setting(
        1.0, "Times real time, at most; 0 is as fast as the nodes go.", (0.0, 1000.0)
    )
    clock: bool = setting(False, "Publish the recording's time on /clock.")
    out: str = setting("", "A folder for faces.csv, overlay.mp4, the bag faces/ and report.html.")
    overwrite: bool = setting(
        False, "Replace files in out that pd2t did not write, or that changed."
    )
    labels: str = setting("", "Labels against which the report scores the result.")

    def __post_init__(self) -> None:
        check_limits(self)
