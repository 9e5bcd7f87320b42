"""A correlation filter (MOSSE, Bolme et al.) that follows whatever is in a box."""

import cmath

import cv2
import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.compiled import kernel
from pd2t_ros.maths.views import View

_PIXELS, _MARGIN, _RATE = 32, 2.2, 0.2
_HANN = np.hanning(_PIXELS + 2)[1:-1].astype(np.float32)
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 8)
_TURNS = -2j * np.pi * np.fft.fftfreq(_PIXELS)
_BELL = np.exp(0.5 * 1.3**2 * (_TURNS**2).real)  # the spectrum of the wanted peak
_MIDDLE = (_PIXELS - 1) / 2


class CorrelationFilter:
    def __init__(self, view: View, box: Box) -> None:
        self._look(view, box)
        self._sums = np.zeros((_PIXELS, _PIXELS, 3), np.float32)  # complex numerator, denominator

    def learn(self, box: Box) -> None:
        """Learn that the object was at `box` in the last picture looked at."""
        offset = complex(box.x - self._box.x, box.y - self._box.y) / self._pixel
        _learn(self._sums, self._spectrum, _MIDDLE + offset.real, _MIDDLE + offset.imag)

    def follow(self, view: View, guess: Box) -> Box:
        self._look(view, guess)
        response = cv2.idft(_filtered(self._sums, self._spectrum), flags=cv2.DFT_REAL_OUTPUT)
        shift = _summit(response) * self._pixel
        return Box(guess.x + shift.real, guess.y + shift.imag, guess.size, guess.roll)

    def _look(self, view: View, box: Box) -> None:
        windowed = _windowed(view.crop(box.grown(_MARGIN), _PIXELS))
        self._spectrum = cv2.dft(windowed, flags=cv2.DFT_COMPLEX_OUTPUT)
        self._box, self._pixel = box, cmath.rect(box.size * _MARGIN / _PIXELS, box.roll)


@kernel
def _windowed(grey: np.ndarray) -> np.ndarray:
    levels = np.empty(grey.shape, np.float32)
    total = squares = 0.0
    for y in range(_PIXELS):
        for x in range(_PIXELS):
            levels[y, x] = level = _LOGARITHM[grey[y, x]]
            total, squares = total + level, squares + level * level
    mean = total / levels.size
    gain = 1 / (_PIXELS * (np.sqrt(max(squares / levels.size - mean * mean, 0.0)) + 0.01))
    for y in range(_PIXELS):
        for x in range(_PIXELS):
            levels[y, x] = (levels[y, x] - mean) * gain * _HANN[y] * _HANN[x]
    return levels


@kernel
def _learn(sums: np.ndarray, spectrum: np.ndarray, x: float, y: float) -> None:
    across, down = _BELL * np.exp(_TURNS * x), _BELL * np.exp(_TURNS * y)
    for v in range(_PIXELS):
        for u in range(_PIXELS):
            real, imaginary = spectrum[v, u, 0], spectrum[v, u, 1]
            product = down[v] * across[u] * complex(real, -imaginary)
            sums[v, u, 0] += _RATE * (product.real - sums[v, u, 0])
            sums[v, u, 1] += _RATE * (product.imag - sums[v, u, 1])
            sums[v, u, 2] += _RATE * (real * real + imaginary * imaginary - sums[v, u, 2])


@kernel
def _filtered(sums: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    out = np.empty_like(spectrum)
    for v in range(_PIXELS):
        for u in range(_PIXELS):
            real, imaginary, power = spectrum[v, u, 0], spectrum[v, u, 1], sums[v, u, 2] + 0.01
            out[v, u, 0] = (real * sums[v, u, 0] - imaginary * sums[v, u, 1]) / power
            out[v, u, 1] = (real * sums[v, u, 1] + imaginary * sums[v, u, 0]) / power
    return out


@kernel
def _summit(response: np.ndarray) -> complex:
    """The peak's offset from the middle, to a fraction of a pixel; 0 if there is no peak."""
    y, x = divmod(int(response.argmax()), _PIXELS)
    peak = response[y, x]
    if peak <= 0 or not (0 < x < _PIXELS - 1 and 0 < y < _PIXELS - 1):
        return 0j
    left, right, up, down = (
        response[y, x - 1],
        response[y, x + 1],
        response[y - 1, x],
        response[y + 1, x],
    )
    across = x + (right - left) / (2 * (2 * peak - left - right) + 1e-12)
    return complex(
        across - _MIDDLE, y + (down - up) / (2 * (2 * peak - up - down) + 1e-12) - _MIDDLE
    )
