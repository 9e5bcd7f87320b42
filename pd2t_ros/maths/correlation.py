"""A correlation filter (MOSSE, Bolme et al.) that follows whatever is in a box."""

import math

import cv2
import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View

_PIXELS, _MARGIN, _RATE = 32, 2.2, 0.2
_HANN = np.hanning(_PIXELS + 2)[1:-1].astype(np.float32)
_WINDOW = np.outer(_HANN, _HANN)
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 8)
_TURNS = (-2j * np.pi * np.fft.fftfreq(_PIXELS)).astype(np.complex64)
_BELL = np.exp(0.5 * 1.3**2 * (_TURNS**2).real)  # the spectrum of the wanted peak
_MIDDLE = (_PIXELS - 1) / 2


class CorrelationFilter:
    def __init__(self, view: View, box: Box) -> None:
        self._look(view, box)
        self._numerator = np.zeros((_PIXELS, _PIXELS), np.complex64)
        self._denominator = np.zeros((_PIXELS, _PIXELS), np.float32)

    def learn(self, box: Box) -> None:
        """Learn that the object was at `box` in the last picture looked at."""
        offset = complex(box.x - self._box.x, box.y - self._box.y) / self._pixel
        across, down = (_BELL * np.exp(_TURNS * (_MIDDLE + t)) for t in (offset.real, offset.imag))
        conjugate = self._spectrum.conj()
        self._numerator += _RATE * (down[:, None] * across * conjugate - self._numerator)
        self._denominator += _RATE * ((self._spectrum * conjugate).real - self._denominator)

    def follow(self, view: View, guess: Box) -> Box:
        self._look(view, guess)
        product = self._spectrum * self._numerator / (self._denominator + 0.01)
        pairs = product.view(np.float32).reshape(_PIXELS, _PIXELS, 2)
        response = cv2.idft(pairs, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        _, peak, _, (x, y) = cv2.minMaxLoc(response)
        if peak <= 0 or not (0 < x < _PIXELS - 1 and 0 < y < _PIXELS - 1):
            return guess
        across = x + _summit(*response[y, x - 1 : x + 2].tolist()) - _MIDDLE
        down = y + _summit(*response[y - 1 : y + 2, x].tolist()) - _MIDDLE
        shift = complex(across, down) * self._pixel
        return Box(guess.x + shift.real, guess.y + shift.imag, guess.size, guess.roll)

    def _look(self, view: View, box: Box) -> None:
        levels = cv2.LUT(view.crop(box.grown(_MARGIN), _PIXELS), _LOGARITHM)
        mean, spread = cv2.meanStdDev(levels)
        windowed = (levels - mean.item()) * (1 / (_PIXELS * (spread.item() + 0.01))) * _WINDOW
        self._spectrum = cv2.dft(windowed, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]
        self._box = box
        self._pixel = complex(math.cos(box.roll), math.sin(box.roll)) * box.size * _MARGIN / _PIXELS


def _summit(before: float, at: float, after: float) -> float:
    return (after - before) / (2 * (2 * at - before - after) + 1e-12)
