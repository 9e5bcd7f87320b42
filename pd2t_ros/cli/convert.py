"""pd2t convert."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pd2t_ros.cli.options import FirstFrame, Overwrite


def convert(
    labels: Annotated[Path, Argument(help="A CSV, a COCO .json, a bag, or a folder of .pts.")],
    out: Annotated[Path, Argument(help="A .csv, .json, or folder for .pts.")],
    frames: Annotated[
        Path | None, Option(help="The folder of pictures that the labels name.")
    ] = None,
    first_frame: FirstFrame = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert labels between .pts, CSV and COCO keypoints."""
    from pd2t_ros.jobs.convert import convert_labels

    convert_labels(labels, out, frames, first_frame, overwrite)
