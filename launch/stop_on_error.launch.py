"""Ends the launch with an error when a node stops for a reason that a respawn cannot mend."""

from pathlib import Path

from launch.actions import RegisterEventHandler
from launch.event_handlers import OnProcessExit

from launch import LaunchDescription

REFUSED = 1  # the status of a node that refused its settings or its input


def check(event, context):
    executable = Path(event.cmd[0])
    failed = event.returncode > 0 if executable.name == "replay" else event.returncode == REFUSED
    if executable.parent.name == "pd2t_ros" and failed and not context.is_shutdown:
        raise RuntimeError(f"{executable.name} stopped, for the reason that it gave above")


def generate_launch_description():
    return LaunchDescription([RegisterEventHandler(OnProcessExit(on_exit=check))])
