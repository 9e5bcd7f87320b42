"""A few seconds of deep training, through the command."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
import yaml
from scenes import ROOT, error, outside, room, scene
from torch import nn

from pd2t_ros.documents import convert
from pd2t_ros.errors import InputError
from pd2t_ros.formats.pts import read_pts, write_pts
from pd2t_ros.maths.boxes import box_around
from pd2t_ros.maths.views import View
from pd2t_ros.models.detail import DetailReader
from pd2t_ros.models.fits import plain_fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.openvino_runtime import compile_network, read_network
from pd2t_ros.training.batches import Batches, Workers, tensor
from pd2t_ros.training.deep import add_detail
from pd2t_ros.training.embedding import distil
from pd2t_ros.training.embedding.teacher import read_teacher
from pd2t_ros.training.loading import load_dataset
from pd2t_ros.training.recipe import Recipe
from pd2t_ros.training.rendering.face_kit import SKIN
from pd2t_ros.training.rendering.glasses import paint_glasses, random_glasses
from pd2t_ros.training.rendering.raster import FAR, rasterise, vertex_normals
from pd2t_ros.training.scene_boxes import read_scene_boxes
from pd2t_ros.training.teaching.landmarker import VERTICES, Mesh
from pd2t_ros.training.teaching.mesh_map import fit_mesh_map

FACE68 = yaml.safe_load((ROOT / "config/train_face68.yaml").read_text())
OPEN = yaml.safe_load((ROOT / "config/train_face68_open.yaml").read_text())


class Teacher(nn.Module):
    """Has the shape of Intel's network, and random weights."""

    def __init__(self):
        super().__init__()
        self.fine = nn.Conv2d(3, 128, 8, 8, bias=False)
        self.coarse = nn.Conv2d(128, 128, 2, 2, bias=False)
        self.head = nn.Conv2d(128, 256, 8, bias=False)

    def forward(self, crop):
        fine = self.fine(crop * (1 / 128) + -1)
        coarse = self.coarse(fine + fine * fine.sigmoid())
        return self.head(coarse + coarse * coarse.sigmoid())


@pytest.fixture
def pictures(tmp_path):
    rng = np.random.default_rng(0)
    for index in range(24):
        who = ("woman", "man")[index % 2]
        (folder := tmp_path / "faces" / who).mkdir(parents=True, exist_ok=True)
        head = who, *rng.uniform(75, 85, 2), rng.uniform(70, 95), rng.normal(0, 8)
        image, points = scene(head, size=(160, 160))
        cv2.imwrite(str(folder / f"{index}.png"), image)
        write_pts(folder / f"{index}.pts", points)
    (tmp_path / "rooms").mkdir()
    for index in range(4):
        cv2.imwrite(str(tmp_path / f"rooms/{index}.png"), np.rot90(room(), index))


def train(pd2t, recipe, *options):
    Path("recipe.yaml").write_text(yaml.safe_dump({"name": "mine", **recipe}))
    status, text = pd2t("train", "recipe.yaml", "--out", "mine", *options)
    assert status == 0, text
    return Model("mine")


def test_the_localiser_learns_in_a_few_steps(pd2t, pictures, tmp_path):
    chosen = [0, 8, 16, 30, 36, 45, 48, 54]
    for path in tmp_path.glob("faces/*/*.pts"):
        write_pts(path, read_pts(path)[chosen])
    recipe = {
        "markup": {"points": len(chosen)},
        "data": {"labelled": ["faces"], "backgrounds": ["rooms"]},
        "steps": {"localiser": 150, "detector": 5, "evaluator": 5},
    }
    model = train(pd2t, recipe)
    image, truth = scene(("woman", 80, 80, 85), size=(160, 160))
    box = box_around(truth[chosen], model.mean_shape)
    view = View(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    (fit,) = model.locator.locate([view], [box._replace(x=box.x + 7, y=box.y - 7)])
    assert np.linalg.norm(fit.points - truth[chosen], axis=1).mean() < 5
    assert model.manifest.detector and model.manifest.evaluator


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_verifier_and_an_embedder_are_added_to_a_model(pd2t, pictures, monkeypatch):
    monkeypatch.setattr(distil, "_BATCH", 4)
    torch.manual_seed(0)
    torch.onnx.export(Teacher(), (torch.zeros(1, 3, 128, 128),), "teacher.onnx", dynamo=False)
    recipe = {
        "markup": FACE68["markup"],
        "data": {"labelled": [], "backgrounds": ["rooms"]},
        "verifier": {"faces": ["faces"], "steps": 60},
        "embedder": {"teacher": "teacher.onnx", "faces": [{"pictures": ["faces"]}], "steps": 60},
    }
    recipe["embedder"]["even"] = 0.2
    model = train(pd2t, recipe, "--base", "face68")
    for name in ("verifier.onnx", "embedder.onnx"):
        assert (model.folder / name).read_bytes() != (Model("face68").folder / name).read_bytes()
    assert model.embedder().calibration.even == 0.2
    cosines = (cohort := model.embedder().cohort) @ cohort.T
    same = np.equal.outer(*[np.arange(24) < 12] * 2)
    assert cosines[same].mean() > cosines[~same].mean() + 0.5
    image, truth = scene(("woman", 80, 80, 85), size=(160, 160))
    fit = plain_fit(truth, model.mean_shape)
    face, nothing = (
        model.verifier.log_odds(View(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY)), fit)
        for each in (image, room(160, 160))
    )
    assert face > 0 > nothing


def test_scene_boxes_are_read_as_a_spreadsheet_saves_them(tmp_path):
    (clean := tmp_path / "a.csv").write_text("file,x,y,w,h\na.jpg,1.5,2,30,40\n")
    (saved := tmp_path / "b.csv").write_text(
        "Faces\r\nFile; X;Y;W;H\r\n  \r\na.jpg;1,5;2;30;40\r\n"
    )
    assert read_scene_boxes(saved) == read_scene_boxes(clean) != {}
    saved.write_text("file,x,y,w,h\na.jpg,1,,30,40\n")
    with pytest.raises(InputError, match="line 2"):
        read_scene_boxes(saved)


def test_the_rasteriser_keeps_the_nearest_front_facing_triangle():
    corners = np.array([(0, 0), (0, 8), (8, 0)], np.float32)
    vertices = np.concatenate([np.c_[corners, np.full(3, z, np.float32)] for z in (5, 2, 1)])
    triangles = np.array([(3, 4, 5), (0, 1, 2), (6, 8, 7)], np.int32)
    planes, depth = rasterise(vertices, triangles, vertices[:, :1].copy(), 10)
    inside = np.add.outer(np.arange(10), np.arange(10)) <= 8
    assert (depth == np.where(inside, 2, FAR)).all()
    assert planes[0] == pytest.approx(inside * np.arange(10))
    assert vertex_normals(vertices, triangles)[0] == pytest.approx([0, 0, -1])


def test_glasses_go_round_the_eyes_and_a_head_hides_their_arms():
    head = np.zeros((SKIN.stop, 3), np.float32)
    head[:3] = (-3, -3, -9), (3, -3, -9), (7, -3, -4)  # two pupils and a temple
    rng = np.random.default_rng(0)
    wires = random_glasses(SimpleNamespace(pupils=[0, 1]), head, rng)
    for rim, pupil in zip(wires[[3, 1]], head[:2], strict=True):
        assert cv2.pointPolygonTest(rim[:, :2].copy(), pupil[:2].tolist(), False) > 0
        assert (rim[:, 2] < pupil[2]).all()

    def painted(depth):
        image, seen = np.full((100, 100, 3), 255, np.float32), wires * (5, 5, 1) + (50, 50, 0)
        paint_glasses(image, seen, np.full((100, 100), depth), np.random.default_rng(0))
        return (image < 255).any(2).sum()

    assert painted(FAR) > painted(-9) > painted(-20) == 0


def test_a_local_point_follows_its_own_vertices_where_the_examples_never_went():
    rng, mesh = np.random.default_rng(0), 10.0 * np.indices((12, 12)).reshape(2, -1).T
    marks, bend = [0, 11, 132, 143, 65], rng.normal(size=mesh.shape)
    bend[65] = 3
    meshes = [mesh + rng.normal() * bend + rng.normal(0, 0.1, mesh.shape) for _ in range(200)]
    shapes = [each[marks] + rng.normal(0, 0.3, (5, 2)) for each in meshes]
    far = np.linalg.norm(mesh - mesh[65], axis=1, keepdims=True) > 35
    grimace = mesh + 5 * bend * ~far
    misses = [
        np.linalg.norm(fit_mesh_map(meshes, shapes, local)[4] @ grimace - grimace[65])
        for local in ([4], [])
    ]
    assert misses[0] < 1 < misses[1]


def test_the_teachers_label_faces_and_the_detail_network_learns_from_them(pictures, tmp_path):
    peers = outside("data/peers")
    data = {
        "labelled": ["faces"],
        "unlabelled": ["more"],
        "backgrounds": ["rooms"],
        "teacher": str(peers / "face_landmarker.task"),
        "gaze_teacher": str(peers / "intel"),
    }
    (tmp_path / "more").mkdir()
    image, truth = scene(("woman", 80, 80, 88, 5), size=(160, 160))
    cv2.imwrite(str(tmp_path / "more/a.png"), image)
    cv2.imwrite(str(tmp_path / "more/nobody.png"), room(160, 160))
    parts = {key: FACE68[key] for key in ("markup", "augmentation")}
    detail = FACE68["detail"] | {"steps": 120}
    recipe = convert(Recipe, {"name": "a", "data": data, "detail": detail, **parts}, "")
    dataset = load_dataset(recipe, tmp_path, tmp_path)
    (taught,) = (e for name, group in dataset.groups.items() if name != "labelled" for e in group)
    assert error(taught.points, truth) < 0.02 and np.abs(taught.gaze).max() < 0.3
    assert taught.irises == pytest.approx(truth[36:48].reshape(2, 6, 2).mean(1), abs=2)

    entry = add_detail(dataset, tmp_path, tmp_path, np.random.default_rng(0))
    reader, box = DetailReader(tmp_path, entry, "cpu"), box_around(truth, dataset.mean_shape)
    (found,) = reader.read([View(image)], [truth + (2, -2)], [box])
    assert np.linalg.norm(found.points[:, :2] - truth[reader.placed], axis=1).mean() < 1.8


def test_chosen_vertices_label_a_set_that_has_no_labels(pictures, tmp_path):
    data = {
        "unlabelled": ["faces"],
        "backgrounds": ["rooms"],
        "teacher": str(outside("data/peers/face_landmarker.task")),
        "teacher_points": OPEN["data"]["teacher_points"],
        "shares": {"cropped": 0.5},
    }
    recipe = convert(Recipe, {"name": "a", "markup": OPEN["markup"], "data": data}, "")
    dataset = load_dataset(recipe, tmp_path, tmp_path)
    entries = [entry for group in dataset.groups.values() if group for entry in group.entries]
    assert len(entries) + len(dataset.validation) == 24 and dataset.validation
    assert max(error(each.points, read_pts(p.with_suffix(".pts"))) for p, each in entries) < 0.035
    assert np.abs(dataset.mean_shape - Model("face68").mean_shape).max() < 0.1
    assert dataset.shares["cropped"] == 0.5


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "needs data.labelled, or"),
        ({"teacher_points": [1, 2]}, "must give 68 points"),
        ({"shares": {"croped": 0.5}}, "did you mean cropped"),
        ({"shares": {"cropped": "half"}}, "must be a number"),
    ],
)
def test_a_recipe_with_a_slip_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        recipe = convert(Recipe, {"name": "a", "markup": OPEN["markup"], "data": data}, "")
        load_dataset(recipe, tmp_path, tmp_path)


def test_the_outline_slides_to_the_silhouette_and_ignores_the_nose():
    vertices = np.zeros((VERTICES, 2))
    vertices[[33, 263, 10, 152, 4]] = (-10, 0), (10, 0), (0, -10), (0, 10), (30, 5)
    slid = Mesh(vertices, 1).on_silhouette(np.array([(-1.0, 2), (-5, 5), (-3, 5), (10, 0)]))
    assert slid == pytest.approx(np.array([(-8, 2), (-5, 5), (5, 5), (10, 0)]))


def test_the_teacher_says_in_pytorch_what_it_says_in_openvino():
    path = outside("data/peers/intel/face-reidentification-retail-0095.xml")
    crop = scene(("woman", 64, 70, 90), size=(128, 128))[0].transpose(2, 0, 1)[None]
    theirs = compile_network(read_network(path), "f32")(np.ascontiguousarray(crop, np.float32))
    ours = read_teacher(path)(tensor(crop))[0].cpu().numpy().ravel()
    assert np.corrcoef(ours, theirs[0].ravel())[0, 1] > 0.995


def numbered(rng, done):
    return [(np.full(3, number, np.uint8), number + done) for number in rng.integers(99, size=2)]


def test_old_batches_are_replayed_with_their_labels():
    rng, ages = np.random.default_rng(0), set()
    torch.manual_seed(0)
    with closing(Batches(numbered, lambda batch: [batch[0], -batch[1]], uses=3)) as feed:
        for step in range(50):
            pictures, labels = feed.next(rng, step)
            ages |= set((step + labels + pictures[:, 0]).tolist())
    assert len(pictures) % 6 == 0 and min(ages) >= 0 and max(ages) > 10


def test_workers_make_different_batches():
    rng, made = np.random.default_rng(0), []
    with closing(Workers(numbered, 4)) as workers:
        while len(made) < 10:
            made += workers.finished(rng, 0.5, at_least_one=True)
    assert len({pictures.tobytes() for pictures, _ in made}) == len(made)
    assert all((labels - pictures[:, 0]).tolist() == [0.5] * 8 for pictures, labels in made)
