"""The setting `embedder`."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from scenes import carphone, outside, person
from watcher import WOMAN, Watcher

from pd2t_ros import InputError, Tracker
from pd2t_ros.maths.thumbnails import thumbnail_of, thumbnail_view
from pd2t_ros.models.fits import plain_fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.samples import Sample
from pd2t_ros.stages.lap import view_round

MODEL = Model("face68")
BODIES = {
    "plain": ("1,3,112,112", "z = Identity(x)"),
    "channels last": ("N,112,112,3", "z = Transpose<perm = [0, 3, 1, 2]>(x)"),
    "scales itself": ("N,3,112,112", "centred = Sub(x, middle) z = Mul(centred, gain)"),
}


def arcface(path, kind="plain"):
    """A network whose embedding is the detail of its input, in coarse cells."""
    shape, body = BODIES[kind]
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 13]> g (float[{shape}] x) => (float[N,588] y) {{
        {body}
        cells = AveragePool<kernel_shape = [8, 8], strides = [8, 8]>(z)
        wide = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(cells)
        less = Neg(wide) detail = Add(cells, less) flat = Flatten(detail) y = Tanh(flat) }}"""
    )
    for name, value in (("middle", 127.5), ("gain", 1 / 127.5)):
        model.graph.initializer.append(numpy_helper.from_array(np.float32(value), name))
    onnx.save(model, path)
    return path


def sample(name):
    image, points = person(name)
    fit, thumbnail = plain_fit(points, MODEL.mean_shape), thumbnail_of(image)
    return Sample.cut(
        view_round(image, fit.box), thumbnail_view(thumbnail, *image.shape[1::-1]), fit
    )


def comes_and_goes(**settings):
    watcher = Watcher(**settings)
    watcher.see(20, WOMAN)
    watcher.see(30)
    return watcher.see(20, ("woman", 450, 200, 100, 10), ("man", 150, 300))


def test_the_bundled_network_tells_the_man_from_the_woman_on_every_frame():
    embedder, tracker = MODEL.embedder(), Tracker(mode="generic")
    woman, man = (embedder.embed(sample(name)) for name in ("woman", "man"))
    for frame in carphone()[::6]:
        (face,) = tracker.update(frame.image, frame.seconds)
        fit = plain_fit(face.points, MODEL.mean_shape)
        thumbnail = thumbnail_view(thumbnail_of(frame.image), *frame.image.shape[1::-1])
        embedding = embedder.embed(Sample.cut(view_round(frame.image, fit.box), thumbnail, fit))
        assert embedding @ man > embedding @ woman + 0.25


def test_arcface_files_of_every_layout_are_given_the_same_face(tmp_path):
    plain, *others = (
        MODEL.embedder(str(arcface(tmp_path / f"{kind}.onnx", kind))).embed(sample("woman"))
        for kind in BODIES
    )
    assert all(plain @ other > 0.9999 for other in others)


def test_a_users_network_decides_the_ids(tmp_path):
    assert comes_and_goes(embedder=arcface(tmp_path / "mine.onnx")) == [{0}, {1}]
    blind = onnx.load(tmp_path / "mine.onnx")
    blind.graph.node[-1].CopyFrom(onnx.helper.make_node("Sub", ["flat", "flat"], ["y"]))
    onnx.save(blind, tmp_path / "blind.onnx")
    assert 0 not in set.union(*comes_and_goes(embedder=tmp_path / "blind.onnx"))


def test_intels_network_decides_the_ids():
    file = outside("data/peers/intel/face-reidentification-retail-0095.xml")
    assert comes_and_goes(embedder=file) == [{0}, {1}]
    with pytest.raises(InputError, match="is not face-reid"):
        Tracker(embedder=file.with_name("landmarks-regression-retail-0009.xml"))


def test_openvino_is_loaded_without_its_telemetry(tmp_path):
    code = "from pd2t_ros.models.openvino_runtime import _openvino; _openvino()"
    subprocess.run([sys.executable, "-c", code], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.onnx", "no file"),
        ("a.pt", "ArcFace"),
        ("a.onnx", "cannot load"),
        ("a.xml", "cannot load"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, name, cause):
    if "absent" not in name:
        (tmp_path / name).write_text("text")
    with pytest.raises(InputError, match=cause):
        Tracker(embedder=tmp_path / name)


def test_a_network_or_a_model_that_does_not_suit_is_refused(tmp_path):
    with pytest.raises(InputError, match="square colour picture"):
        Tracker(embedder=MODEL.folder / "localiser.onnx")
    with pytest.raises(InputError, match="five_points"):
        Tracker(model="cat9", embedder=arcface(tmp_path / "mine.onnx"))
