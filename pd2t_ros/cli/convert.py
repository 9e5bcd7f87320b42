"""pd2t convert."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def convert(
    labels: Annotated[Path, Argument(help="A CSV, a COCO .json, a bag, or a folder of .pts.")],
    out: Annotated[Path, Argument(help="A new .csv, .json, or folder for .pts.")],
    frames: Annotated[
        Path | None, Option(help="The folder of pictures that the labels name.")
    ] = None,
) -> None:
    """Convert labels between .pts, CSV and COCO keypoints."""
    from pd2t_ros.jobs.convert import convert_labels

    convert_labels(labels, out, frames)
