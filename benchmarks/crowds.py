"""Scenes of different people, made of the test photographs."""

import cv2
import numpy as np
from common import DATA


def people(count):
    from clipio import read_pts
    from make_clips import frontal_stills

    stills = frontal_stills(DATA / "data/stills/test/lfpw")[:count]
    return [(cv2.imread(str(path.with_suffix(".jpg"))), read_pts(path)) for path in stills]


def picture(heads, t, size=100, shape=(640, 480)):
    """Each head is a person and a place, round which they sway. Returns it, and their points."""
    from make_clips import paste, placement

    canvas = cv2.resize(cv2.imread(str(min(DATA.glob("data/backgrounds/test/*.jpg")))), (640, 480))
    sway = 12 * np.array([np.sin(t / 5), np.cos(t / 7)])
    shapes = [
        paste(canvas, *who, placement(who[1], at + sway, size, 8 * np.sin(t / 9)))
        for who, at in heads
    ]
    return cv2.resize(canvas, shape), shapes
