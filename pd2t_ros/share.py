"""Finds the package's msg/, config/ and launch/ folders."""

from pathlib import Path

from pd2t_ros.errors import InputError


def share_folder() -> Path:
    """The checkout, or share/pd2t_ros under the prefix that pip or colcon installed to."""
    package = Path(__file__).resolve().parent
    for folder in (package.parent, *(prefix / "share/pd2t_ros" for prefix in package.parents)):
        if (folder / "config/pd2t.yaml").is_file():
            return folder
    raise InputError(f"no share/pd2t_ros lies above {package}; install the package again")
