"""face68_open, and an install that has nothing else."""

import shutil
import subprocess
import sys

import pytest
import yaml
from scenes import PHOTO, ROOT, room, scene

from pd2t_ros import Tracker, track_recording
from pd2t_ros.formats.table import read_table
from pd2t_ros.models.folder import Model

OPEN = "face68_open"


def test_it_gives_signals_for_a_face_and_finds_none_in_an_empty_scene():
    (face,) = Tracker(model=OPEN).update(scene(("woman", 320, 240, 150))[0], 0)
    assert face.irises == pytest.approx(face.points[36:48].reshape(2, 6, 2).mean(1), abs=3)
    assert face.eye_contact and face.pose and face.blendshapes["jawOpen"] < 0.2
    assert Tracker(model=OPEN).update(room(), 0) == []


@pytest.mark.parametrize(("saver", "loader"), [("face68", OPEN), (OPEN, "face68"), (OPEN, OPEN)])
def test_saved_people_pass_between_the_face_models(saver, loader, tmp_path):
    first, second = Tracker(model=saver), Tracker(model=loader)
    (face,) = first.update(scene(("woman", 320, 240, 130))[0], 0)
    first.save(face.id, tmp_path / "grace.person", "Grace")
    second.load(tmp_path / "grace.person")
    image, *_ = scene(("woman", 150, 200, 100, 10), ("man", 470, 240, 110))
    faces = sorted(second.update(image, 0), key=lambda face: face.box.x)
    assert [face.name or None for face in faces] == ["Grace", None]


def test_no_file_of_a_research_only_model_is_in_it():
    theirs = {path.read_bytes() for name in ("face68", "cat9") for path in files(name)}
    assert len(files(OPEN)) == len(files("face68"))
    assert not theirs & {path.read_bytes() for path in files(OPEN)}


def test_its_card_credits_every_source():
    recipe = yaml.safe_load((ROOT / "config/train_face68_open.yaml").read_text())
    card = (Model(OPEN).folder / "README.md").read_text()
    assert [credit for credit in recipe["credits"] if credit not in card] == []


def test_it_is_the_default_once_the_research_only_models_are_deleted(tmp_path):
    without = shutil.ignore_patterns("face68", "cat9")
    shutil.copytree(ROOT / "pd2t_ros", tmp_path / "pd2t_ros", ignore=without)
    command = [sys.executable, "-m", "pd2t_ros", "track", PHOTO, "--csv", "faces.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    (face,) = read_table(tmp_path / "faces.csv")
    (expected,) = track_recording(PHOTO, model=OPEN)
    assert face.points == pytest.approx(expected[1][0].points, abs=0.01)


def files(model):
    return list(Model(model).folder.iterdir())
