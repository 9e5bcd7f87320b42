"""A model of a made-up object, which uses no bundled file."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import ROOT, error, room

from pd2t_ros import InputError, Tracker
from pd2t_ros.formats.pts import write_pts
from pd2t_ros.maths.boxes import Box

KITE = np.array([[0, -0.5], [0.4, -0.1], [0, 0.5], [-0.4, -0.1], [0, -0.1]])


def kite(rng):
    image = room()[(y := rng.integers(280)) : y + 200, (x := rng.integers(400)) : x + 240] // 2
    box = Box(*rng.uniform(80, 120, 2), rng.uniform(70, 100), rng.normal(0, 0.08))
    points = box.from_crop(KITE + rng.normal(0, 0.015, KITE.shape), 1)
    for corner, grey in enumerate((255, 150, 220, 185)):
        triangle = (16 * points[[corner, (corner + 1) % 4, 4]]).astype(np.int32)
        cv2.fillConvexPoly(image, triangle, (grey,) * 3, cv2.LINE_AA, 4)
    return image, points


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("kites"), np.random.default_rng(0)
    for index in range(40):
        image, points = kite(rng)
        points[2] = np.nan if index == 3 else points[2]
        cv2.imwrite(str(folder / f"{index}.png"), image)
        write_pts(folder / f"{index}.pts", points)
    out = tmp_path_factory.mktemp("models") / "kite"
    subprocess.run(
        [sys.executable, "-m", "pd2t_ros", "train", folder, "--classic", "--out", out], check=True
    )
    return out


@pytest.fixture
def own(trained, tmp_path):
    """With the manual's lines in its manifest, and two networks that look for bright pixels."""
    onnx = pytest.importorskip("onnx")
    folder = Path(shutil.copytree(trained, tmp_path / "own"))
    example = re.search(
        r"```yaml\n(detector:.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL
    )[1]
    manifest = re.sub(r"(detector|localiser): null\n", "", (folder / "model.yaml").read_text())
    (folder / "model.yaml").write_text(manifest + example)
    graphs = {
        "detector": ("float[1,3,128,128]", [0.25, 0.25, 0.75, 0.75, 0.9], "float[1,1,5]"),
        "localiser": ("float[1,64,64,3]", (KITE / 1.2 + 0.5).T.ravel().tolist(), "float[1,10]"),
    }
    for name, (takes, answer, gives) in graphs.items():
        text = f"""<ir_version: 8, opset_import: ["" : 13]> g ({takes} x) => ({gives} y) {{
            answer = Constant<value = {gives} {{{", ".join(f"{value:.6f}" for value in answer)}}}>()
            brightest = ReduceMax<keepdims = 0>(x)
            y = Mul(answer, brightest) }}"""
        onnx.save(onnx.parser.parse_model(text), folder / f"my_{name}.onnx")
    return folder


def test_a_classic_model_tracks_its_own_markup(trained):
    rng = np.random.default_rng(1)
    for image, truth in (kite(rng) for _ in range(4)):
        tracker = Tracker(model=trained)
        (face,) = [tracker.update(image, index / 30) for index in range(5)][-1]
        assert error(face.points, truth) < 0.04 and face.pose is None
    assert Tracker(model=trained).update(room(240, 200) // 2, 0) == []
    assert "5 points" in (trained / "README.md").read_text()


def test_own_networks_are_called_as_the_manifest_says(own):
    from pd2t_ros.maths.views import View
    from pd2t_ros.models.folder import Model

    model, white, box = Model(str(own)), np.full((128, 128), 255, np.uint8), Box(60, 70, 50, 0.3)
    ((score, found),) = model.finder.find(white)
    assert (score, *found) == pytest.approx((0.9, 64, 64, 64, 0), abs=0.01)
    assert model.locator.locate([View(white)], [box])[0].points == pytest.approx(
        box.from_crop(KITE, 1), abs=0.01
    )
    image, truth = kite(np.random.default_rng(1))
    tracker = Tracker(model=own, generic_detector=False)
    size = np.ptp(truth[:, 1])
    tracker.start(truth[4, 0] - size / 2, truth[0, 1], size, size)
    assert error(tracker.update(image, 0)[0].points, truth) < 0.06


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("size: 64", "size: 60", "localiser.size"),
        ("axes: nhwc", "axis: nhwc", "localiser.axis is not known"),
        ("output: xxyy", "output: heat", "localiser.output"),
        ("my_detector", "absent", "detector.file"),
        ("threshold: 0.5", "threshold: 2", "detector.threshold"),
        ("points: 5", "points: 6", "markup.points"),
        ("format: 1", "format: 2", "format is 2"),
    ],
)
def test_a_wrong_manifest_names_its_field(own, old, new, cause):
    (own / "model.yaml").write_text((own / "model.yaml").read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        Tracker(model=own)


@pytest.mark.parametrize("name", ["statistics.npz", "my_localiser.onnx"])
def test_a_truncated_model_file_is_named(own, name):
    (own / name).write_bytes((own / name).read_bytes()[:50])
    with pytest.raises(InputError, match=name):
        Tracker(model=own)
