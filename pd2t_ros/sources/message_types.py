"""Message definitions, for reading and writing bags without ROS."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from pd2t_ros.share import share_folder

_HEADER = "std_msgs/Header header"
HRI_DEFINITIONS = {
    "IdsList": [_HEADER, "string[] ids"],
    "IdsMatch": [
        "string id1",
        "int8 id1_type",
        "string id2",
        "int8 id2_type",
        "float32 confidence",
    ],
    "NormalizedPointOfInterest2D": [f"float32 {name}" for name in "xyc"],
    "NormalizedRegionOfInterest2D": [
        _HEADER,
        *(f"float32 {name}" for name in ("xmin", "ymin", "xmax", "ymax", "c")),
    ],
    "FacialLandmarks": [
        _HEADER,
        "NormalizedPointOfInterest2D[70] landmarks",
        "uint32 height",
        "uint32 width",
    ],
}


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    texts = {f"hri_msgs/msg/{name}": "\n".join(fields) for name, fields in HRI_DEFINITIONS.items()}
    for name in ("Box", "Event", "Face", "Faces"):
        texts[f"pd2t_ros/msg/{name}"] = (share_folder() / f"msg/{name}.msg").read_text()
    for name, text in texts.items():
        store.register(get_types_from_msg(text, name))
    return store


@cache
def first_typestore() -> Typestore:
    """With `Faces` as release 0.1 defined it, for its bags that carry no definitions."""
    store, added = get_typestore(Stores.ROS2_JAZZY), ("track", "settled", "events", "unsettled")
    for name in ("Box", "Face", "Faces"):
        kind = f"pd2t_ros/msg/{name}"
        constants, fields = typestore().fielddefs[kind]
        store.register({kind: (constants, [each for each in fields if each[0] not in added])})
    return store
