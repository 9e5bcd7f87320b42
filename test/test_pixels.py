import subprocess
from contextlib import suppress

import numpy as np
import pytest
from bags import ENCODINGS, compressed, encoded
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import room

from pd2t_ros import InputError
from pd2t_ros.formats.bag_writer import BagBuilder
from pd2t_ros.sources.pictures import read_picture
from pd2t_ros.sources.pixels import decode_message

BUILD, IMAGE = BagBuilder(), room(64, 48)
# Debian's cv_bridge runs on the system's Python, with the system's NumPy.
ORACLE = """
import sys, types, cv_bridge
name, step, big = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
message = types.SimpleNamespace(encoding=name, step=step, is_bigendian=big,
                                width=64, height=48, data=sys.stdin.buffer.read())
sys.stdout.buffer.write(cv_bridge.CvBridge().imgmsg_to_cv2(message, "bgr8").tobytes())
"""


@pytest.mark.parametrize(
    "encoding", [name for name in ENCODINGS if name not in ("16UC1", "8UC3", "nv21", "yuv422_yuy2")]
)
def test_conversions_agree_with_cv_bridge(encoding):
    message = encoded(BUILD, IMAGE, encoding)
    command = ["env", "-i", "/usr/bin/python3", "-c", ORACLE, encoding, str(message.step), "0"]
    oracle = subprocess.run(command, input=message.data.tobytes(), capture_output=True)
    if oracle.returncode == 127 or b"No module named" in oracle.stderr:
        pytest.skip("python3-cv-bridge is not installed")
    expected = np.frombuffer(oracle.stdout, np.uint8).reshape(IMAGE.shape)
    assert np.abs(np.atleast_3d(decode_message(message)).astype(int) - expected).max() <= 1


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "options", [{"padding": 3}, {"big": True}, {"bits": 10}, {"bits": 12}], ids=str
)
def test_padding_byte_order_and_depth_change_nothing(encoding, options):
    plain, odd = (decode_message(encoded(BUILD, IMAGE, encoding, **each)) for each in ({}, options))
    assert np.abs(plain.astype(int) - odd).max() <= 1


@pytest.mark.parametrize("format", ["", "jpg", "rgb8; jpeg compressed bgr8", "nonsense"])
def test_a_compressed_image_is_read_whatever_its_format_says(format):
    assert (decode_message(compressed(BUILD, IMAGE, ".png", format)) == IMAGE).all()


def test_truncated_and_depth_images_are_named():
    cut, jpeg, depth = (
        encoded(BUILD, IMAGE, "bgr8"),
        compressed(BUILD, IMAGE, ".jpg"),
        encoded(BUILD, IMAGE, "bgra8"),
    )
    cut.data, jpeg.data, depth.encoding = cut.data[:-1], jpeg.data[:-200], "32FC1"
    for message, cause in ((cut, "truncated"), (jpeg, "truncated"), (depth, "depth")):
        with pytest.raises(InputError, match=cause):
            decode_message(message)


@given(st.sampled_from(ENCODINGS), *[st.integers(0, 70) | st.just(2**31)] * 3)
def test_any_sizes_give_a_picture_or_a_refusal(encoding, width, height, step):
    message = encoded(BUILD, IMAGE, encoding)
    message.width, message.height, message.step = width, height, 4 * step
    with suppress(InputError):
        assert decode_message(message).shape[:2] == (height, width)


def test_a_photograph_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(IMAGE)[..., ::-1]).save(
        tmp_path / "é 1.jpg", exif=exif, quality=100, subsampling=0
    )
    assert np.abs(read_picture(tmp_path / "é 1.jpg").astype(int) - IMAGE).mean() < 2
