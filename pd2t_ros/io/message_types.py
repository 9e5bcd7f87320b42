"""Message definitions, for reading and writing bags without ROS."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from pd2t_ros.io.ros4hri import DEFINITIONS
from pd2t_ros.share import share_folder


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    texts = {f"hri_msgs/msg/{name}": "\n".join(fields) for name, fields in DEFINITIONS.items()}
    for name in ("Box", "Face", "Faces"):
        texts[f"pd2t_ros/msg/{name}"] = (share_folder() / f"msg/{name}.msg").read_text()
    for name, text in texts.items():
        store.register(get_types_from_msg(text, name))
    return store
