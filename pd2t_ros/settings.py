"""Every setting, declared once. The CLI, the ROS parameters and the docs' table come from here."""

from dataclasses import Field, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args

from pd2t_ros.documents import convert
from pd2t_ros.errors import InputError
from pd2t_ros.limits import MOST_FACES

T = TypeVar("T")
# An install for commercial use leaves the research-only models out.
_HAS_FACE68 = (Path(__file__).parent / "models/face68/model.yaml").exists()
DEFAULT_MODEL = "face68" if _HAS_FACE68 else "face68_open"


def setting(
    default: T, text: str, limits: tuple[float, float] | None = None, live: bool = False
) -> T:
    """`live` settings can change while the nodes run."""
    return field(default=default, metadata={"text": text, "limits": limits, "live": live})


def settings_of(kind: type[T], values: dict[str, Any]) -> T:
    """Check names and types, with errors that name the setting."""
    # YAML makes numbers of `rotation: 90` and a folder named 2027, and a bool of `true`.
    texts = [each.name for each in fields(cast(Any, kind)) if isinstance(each.default, str)]
    as_text = {
        name: _text(values[name]) for name in texts if isinstance(values.get(name), int | Path)
    }
    return cast(T, convert(kind, values | as_text, ""))


def _text(value: int | Path) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def described(each: Field[Any]) -> str:
    """A setting's text, with its range or choices."""
    limits, choices = each.metadata["limits"], get_args(each.type)
    allowed = "{:,.8g} to {:,.8g}".format(*limits) if limits else ", ".join(choices)
    return str(each.metadata["text"]) + (f" ({allowed})" if allowed else "")


def check_limits(settings: Any) -> None:
    for each in fields(settings):
        limits, value = each.metadata["limits"], getattr(settings, each.name)
        if limits and not limits[0] <= value <= limits[1]:
            raise InputError(f"{each.name} is {value}; it must be {limits[0]} to {limits[1]}")


@dataclass(frozen=True)
class Settings:
    mode: Literal["generic", "online", "offline"] = setting(
        "online",
        "generic learns nothing; online learns as it goes; offline sees the whole clip first.",
    )
    model: str = setting(
        DEFAULT_MODEL,
        "face68, face68_open, cat9, a model folder, or none to learn from --init alone.",
    )
    embedder: str = setting(
        "",
        "Your own recognition network, in place of the model's: an ArcFace .onnx, or Intel's .xml.",
    )
    device: Literal["cpu", "cuda"] = setting("cpu", "Where the networks run.")
    preset: Literal["default", "paper"] = setting(
        "default", "paper follows PD²T's published schedule, sizes and SVM, and does not smooth."
    )
    refiner: Literal["aam", "cascade", "both", "none"] = setting(
        "aam", "The person-specific model that improves each fit."
    )
    adapt: Literal["both", "representation", "regressors", "none"] = setting(
        "both", "What the cascade refiner adapts to each person."
    )
    max_faces: int = setting(16, "The most faces tracked at once.", (1, MOST_FACES), live=True)
    smallest_face: float = setting(
        0.05,
        "The smallest face searched for, as a share of the frame's shorter side.",
        (0.005, 1.0),
        live=True,
    )
    min_confidence: float = setting(
        0.5, "A face whose confidence is lower is not reported.", (0.0, 1.0), live=True
    )
    learn_confidence: float = setting(
        0.9,
        "Nothing learns from a fit that is less likely to lie on a face.",
        (0.0, 1.0),
        live=True,
    )
    smoothing: float = setting(
        1.0, "The strength of the output filter; 0 turns it off.", (0.0, 4.0), live=True
    )
    coast: float = setting(
        0.5,
        "Seconds for which a box is followed after its face is lost; four times longer "
        "while the box still seems to hold a face.",
        (0.0, 10.0),
        live=True,
    )
    left_after: float = setting(
        2.0, "Seconds out of sight after which a person has left.", (0.0, 3600.0), live=True
    )
    people_folder: str = setting(
        "", "Everyone who is saved in this folder is known by name; empty turns that off."
    )
    forget_after: float = setting(
        300.0,
        "Seconds after which an absent person is forgotten, unless they have a name.",
        (0.0, 1e7),
        live=True,
    )
    max_absent: int = setting(
        64,
        "The most absent people remembered; the longest gone is forgotten first.",
        (0, 1000),
        live=True,
    )
    generic_detector: bool = setting(
        True,
        "Search for newcomers. Without it, tracks start from given boxes and known people.",
        live=True,
    )
    pictorial_detector: bool = setting(
        True, "Hold and find known people with their own pictorial models.", live=True
    )
    rotation: Literal["auto", "0", "90", "180", "270"] = setting(
        "auto",
        "Degrees clockwise by which upright faces appear turned; auto also tries the other "
        "three, for near faces.",
    )
    field_of_view: float = setting(
        60.0,
        "Degrees across the frame's longer side, used for pose when there is no calibration.",
        (1.0, 170.0),
        live=True,
    )
    rectified: Literal["auto", "true", "false"] = setting(
        "auto",
        "Whether the images are rectified, so that pose uses the calibration's P and no "
        "distortion; auto goes by the topic's name, such as image_rect.",
    )
    head_size: float = setting(
        0.0,
        "Metres between the outer eye corners, on which range rests; 0 takes the model's "
        "(face68: 0.09).",
        (0.0, 10.0),
        live=True,
    )
    iterations: int = setting(
        2, "Offline: rounds of learning the AAM and fitting its samples again.", (0, 20)
    )

    def __post_init__(self) -> None:
        if isinstance(self.rectified, bool):
            object.__setattr__(self, "rectified", _text(self.rectified))
        check_limits(self)

    def changed(self, changes: dict[str, Any]) -> "Settings":
        for each in fields(self):
            if each.name in changes and not each.metadata["live"]:
                raise InputError(f"{each.name} cannot change while the tracker runs")
        return settings_of(Settings, asdict(self) | changes)
