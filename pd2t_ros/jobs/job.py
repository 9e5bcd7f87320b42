"""One recording to track, and the record of it that lies beside each result."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pd2t_ros import __version__
from pd2t_ros.camera import Camera
from pd2t_ros.models.folder import digest
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Part


@dataclass(frozen=True)
class Outputs:
    csv: Path | None = None
    pts: Path | None = None
    coco: Path | None = None
    video: Path | None = None
    bag: Path | None = None
    to_label: Path | None = None
    ros4hri: bool = False
    show: bool = False

    @property
    def paths(self) -> list[Path]:
        return [value for value in vars(self).values() if isinstance(value, Path)]


@dataclass(frozen=True)
class Job:
    input: Path
    settings: Settings
    outputs: Outputs = field(default_factory=Outputs)
    part: Part = field(default_factory=Part)
    init: Path | None = None
    calibration: Path | None = None

    @property
    def inputs(self) -> list[Path]:
        return [path for path in (self.input, self.init, self.calibration) if path]

    def record(self) -> dict[str, Any]:
        """All that the result depends on."""
        model = self.settings.model
        embedder = Path(self.settings.embedder).expanduser() if self.settings.embedder else None
        camera = asdict(Camera.from_file(self.calibration)) if self.calibration else None
        record = {
            "version": __version__,
            "input": _identity(self.input),
            "init": _identity(self.init) if self.init else None,
            "part": {
                name: value for name, value in self.part._asdict().items() if value != math.inf
            },
            "model": {"name": model, "sha256": None if model == "none" else digest(model)},
            "embedder": _identity(embedder) if embedder else None,
            "settings": asdict(self.settings),
            "camera": camera,
            "ros4hri": self.outputs.ros4hri,
        }
        return dict(json.loads(json.dumps(record)))

    def is_finished(self) -> bool:
        wanted = self.record() | {"finished": True}
        return all(
            path.exists() and wanted.items() <= read_record(path).items()
            for path in self.outputs.paths
        )


def record_path(result: Path) -> Path:
    result = result.absolute()
    return result.with_name(f"{result.name}.run.json")


def read_record(result: Path) -> dict[str, Any]:
    """Empty if the result has none."""
    try:
        return dict(json.loads(record_path(result).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _identity(path: Path) -> dict[str, Any]:
    files = [each for each in (path.iterdir() if path.is_dir() else [path]) if each.is_file()]
    return {"path": str(path.absolute()), "bytes": sum(each.stat().st_size for each in files)}
