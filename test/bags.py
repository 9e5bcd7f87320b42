"""Camera messages and bags of them."""

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from pd2t_ros.formats.bag_writer import BagBuilder
from pd2t_ros.formats.messages import header_message, image_message
from pd2t_ros.sources.message_types import typestore

EPOCH = 1_700_000_000 * 10**9
ENCODINGS = [
    "bgr8", "rgb8", "bgra8", "rgba8", "bgr16", "rgb16", "rgba16", "mono8", "mono16", "16UC1",
    "8UC3", "yuv422", "yuv422_yuy2", "nv21", "bayer_rggb8", "bayer_bggr8", "bayer_gbrg8",
    "bayer_grbg16",
]  # fmt: skip


def encoded(build, image, encoding, padding=0, big=False, bits=16):
    """An Image message of a BGR picture, as a camera would send it."""
    height, width = image.shape[:2]
    name = encoding.rstrip("168")
    if name.startswith("bayer"):
        pixels = np.empty((height, width), np.uint8)
        for index, colour in enumerate(name[-4:]):
            place = np.s_[index // 2 :: 2, index % 2 :: 2]
            pixels[place] = image[place][..., "bgr".index(colour)]
    elif name[:3] in ("yuv", "nv2"):
        planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        luma, (u, v) = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
        chroma = np.dstack([u, v]).reshape(-1, width).repeat(2, 0)
        packed = np.dstack([chroma, luma] if name == "yuv422" else [luma, chroma])
        pixels = np.r_[luma, np.dstack([v, u]).reshape(-1, width)] if name == "nv2" else packed
    elif name in ("bgr", "8UC3"):
        pixels = image
    else:
        pixels = cv2.cvtColor(image, getattr(cv2, f"COLOR_BGR2{name.upper()}", cv2.COLOR_BGR2GRAY))
    if "16" in encoding:
        pixels = (pixels * ((2**bits - 1) / 255)).round().astype(">u2" if big else "<u2")
    rows = np.pad(
        np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding))
    )
    sizes = {"height": height, "width": width, "step": rows.shape[1], "is_bigendian": int(big)}
    return build(
        "sensor_msgs/Image",
        header=header_message(build, 0, "camera"),
        encoding=encoding,
        data=build.array(rows),
        **sizes,
    )


def compressed(build, image, suffix=".png", format="png"):
    data = build.array(cv2.imencode(suffix, image)[1])
    return build(
        "sensor_msgs/CompressedImage",
        header=header_message(build, 0, "camera"),
        format=format,
        data=data,
    )


def write_bag(
    path, frames, kind="mcap", topics=("/camera/image_raw",), compression=None, png=False, extra=()
):
    """`kind` is mcap, sqlite3 or ros1; `extra` holds topics and messages to go first."""
    types, build = typestore(), BagBuilder()
    if kind == "ros1":
        writer, older = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    records = [(topic, EPOCH, message) for topic, message in extra]
    for frame in frames:
        stamp = EPOCH + round(frame.seconds * 1e9)
        message = compressed(build, frame.image) if png else image_message(build, None, frame.image)
        message.header = header_message(build, stamp, "camera")
        records += [(topic, stamp, message) for topic in topics]
    connections = {}
    with writer:
        for topic, stamp, message in records:
            name = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, name, typestore=older if kind == "ros1" else types
                )
            raw = types.serialize_cdr(message, name)
            writer.write(
                connections[topic], stamp, types.cdr_to_ros1(raw, name) if kind == "ros1" else raw
            )
    return path
