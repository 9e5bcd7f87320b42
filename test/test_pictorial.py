"""What PD²T's person-specific detector adds to the generic stages."""

import cv2
import numpy as np
import pytest
from scenes import murk, room
from watcher import MAN, WOMAN, Watcher


def test_the_pictorial_model_alone_finds_its_subject_in_the_dark_and_no_one_else():
    watcher, rng = Watcher(), np.random.default_rng(0)
    watcher.see(40, WOMAN)
    watcher.tracker.configure(generic_detector=False)
    watcher.see(20)
    assert watcher.see(
        40, ("woman", 470, 330, 90, -15), ("man", 150, 130), spoil=lambda image: murk(image, rng)
    ) == [{0}, set()]


def test_it_finds_someone_who_was_only_loaded(tmp_path):
    first, second = Watcher(), Watcher(generic_detector=False)
    first.see(40, WOMAN)
    first.tracker.save(0, tmp_path / "Grace.person")
    id = second.tracker.load(tmp_path / "Grace.person")
    assert second.see(40, ("woman", 170, 300, 140), MAN) == [{id}, set()]
    assert [face.name for face in second.faces] == ["Grace"]


@pytest.mark.parametrize("mode", ["online", "generic"])
def test_it_holds_a_face_that_a_cover_takes_from_the_generic_stages(mode):
    def covered_frames(**settings):
        watcher, reported = Watcher(mode=mode, **settings), 0
        watcher.see(20, WOMAN)
        for top in range(310, 205, -1):

            def cover(image, top=top):
                patch = np.s_[top : top + 150, 110:290]
                return cv2.copyTo(room()[::-1].copy(), mask(patch), image.copy())

            reported += watcher.see(1, WOMAN, spoil=cover) == [{0}]
        return reported

    def mask(patch):
        chosen = np.zeros((480, 640), np.uint8)
        chosen[patch] = 1
        return chosen

    gain = covered_frames() - covered_frames(pictorial_detector=False)
    assert gain >= 5 if mode == "online" else gain == 0


def test_it_holds_nobody_who_has_gone():
    watcher = Watcher()
    watcher.see(40, WOMAN)
    watcher.see(30)
