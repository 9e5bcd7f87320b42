import numpy as np
import pytest
from scenes import error, murk, scene

from pd2t_ros import InputError, Tracker

WOMAN, MAN = ("woman", 200, 240), ("man", 450, 220)


class Watcher:
    def __init__(self, **settings):
        self.tracker, self.frames = Tracker(**settings), 0

    def see(self, frames, *heads, spoil=lambda image: image):
        """The ids that each head was given."""
        (image, *truths), ids = scene(*heads), [set() for _ in heads]
        for _ in range(frames):
            self.frames += 1
            self.faces = self.tracker.update(spoil(image), self.frames / 30)
            for face in self.faces:
                errors = [error(face.points, truth) for truth in truths]
                assert min(errors, default=1) < 0.3, "a claim lies on nobody"
                ids[np.argmin(errors)].add(face.id)
        return ids


def test_an_id_survives_leaving_and_a_stranger_in_the_same_place_gets_another():
    watcher = Watcher()
    assert watcher.see(30, WOMAN) == [{0}]
    assert watcher.see(40, ("man", 200, 240)) == [{1}]
    watcher.see(30)
    assert watcher.see(45, ("woman", 450, 200, 80, 15), ("man", 150, 300, 130)) == [{0}, {1}]


@pytest.mark.parametrize("frames", range(30, 50, 2))
def test_an_id_survives_a_cut_at_any_point_of_the_search(frames):
    watcher = Watcher()
    watcher.see(frames, WOMAN)
    assert watcher.see(12, ("woman", 480, 300, 90)) == [{0}]


def test_ids_survive_crossing():
    watcher = Watcher()
    expected = watcher.see(45, ("woman", 140, 240), ("man", 500, 250))
    for step in range(0, 360, 8):
        seen = watcher.see(1, ("woman", 140 + step, 240), ("man", 500 - step, 250))
        assert seen[1] <= expected[1] or abs(step - 180) < 16
    assert watcher.see(30, ("woman", 500, 240), ("man", 140, 250)) == expected


def test_the_pictorial_model_alone_finds_its_subject_in_the_dark_and_no_one_else():
    watcher, rng = Watcher(), np.random.default_rng(0)
    watcher.see(40, WOMAN)
    watcher.tracker.configure(generic_detector=False)
    watcher.see(20)
    assert watcher.see(
        40, ("woman", 470, 330, 90, -15), ("man", 150, 130), spoil=lambda image: murk(image, rng)
    ) == [{0}, set()]


@pytest.mark.parametrize("settings", [{"forget_after": 0.5}, {"max_absent": 0}], ids=str)
def test_the_absent_are_forgotten(settings):
    watcher = Watcher(**settings)
    watcher.see(20, WOMAN)
    watcher.see(40)
    assert watcher.see(20, WOMAN) == [{1}]


def test_a_saved_person_is_known_after_a_restart_until_forgotten(tmp_path):
    path, first, second = tmp_path / "a.person", Watcher(), Watcher()
    first.see(40, WOMAN)
    first.tracker.save(0, path, "=Grace")
    assert [each.name for each in tmp_path.iterdir()] == [
        "a.person"
    ] and path.stat().st_mode & 0o077 == 0
    id = second.tracker.load(path)
    assert second.see(50, ("woman", 180, 300, 90, 10), MAN) == [{id}, {id + 1}]
    assert [face.name for face in second.faces] == ["=Grace", ""]
    second.tracker.forget(id)
    assert second.see(50, ("woman", 180, 300, 90, 10), MAN)[0] == {id + 2}


def test_a_damaged_or_pickled_person_is_refused(tmp_path):
    watcher, path = Watcher(), tmp_path / "a.npz"
    watcher.see(5, WOMAN)
    watcher.tracker.save(0, path)
    whole = path.read_bytes()
    np.savez(path, format=np.array([{}]))
    for content in (path.read_bytes(), b"", whole[:-40], whole[:300] + bytes(99) + whole[399:]):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"a\.npz is damaged"):
            Tracker().load(path)
