"""What cameras and rooms do to a picture: shadow, dim light, blur, noise and compression."""

import cv2
import numpy as np

_LEVELS = np.arange(256, dtype=np.float32) / 255


def to_grey(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mostly the usual mix of channels; sometimes mainly red, which is near to infrared."""
    if rng.random() < 0.75:
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.transform(image, rng.dirichlet((0.5, 0.7, 1.5))[None])


def degrade(picture: np.ndarray, rng: np.random.Generator, blur: float = 1.0) -> np.ndarray:
    """Return a uint8 picture, grey or BGR; `blur` scales every blur."""
    curve = 255 * _LEVELS ** np.float32(np.exp(rng.normal(0, 0.3)))
    image = cv2.LUT(picture, curve)
    if rng.random() < 0.3:
        return image.round().astype(np.uint8)
    if rng.random() < 0.55:
        image.T[:] *= _shadow(image.shape[:2], rng).T
    image = _blurred(image, rng, blur)
    if rng.random() < 0.6:
        image = image * np.float32(np.exp(rng.uniform(-1.9, 0.4))) + np.float32(rng.uniform(0, 12))
    if rng.random() < 0.6:
        noise = rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(0, 6))
        image += cv2.GaussianBlur(noise, (3, 3), rng.uniform(0.2, 0.9))
    picture = np.clip(image, 0, 255).round().astype(np.uint8)
    if rng.random() < 0.35:
        encoded = cv2.imencode(
            ".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90)))
        )
        return np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_UNCHANGED))
    return picture


def _shadow(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A field of light with edges of any direction and sharpness."""
    cells = int(rng.integers(2, 5))
    field = cv2.resize(
        rng.standard_normal((cells, cells), np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    depth, sharpness = np.float32(rng.uniform(0.2, 0.8)), np.float32(np.exp(rng.uniform(0, 2.5)))
    return np.asarray(1 - depth / 2 * (1 + np.tanh(sharpness * field)))


def _blurred(image: np.ndarray, rng: np.random.Generator, blur: float) -> np.ndarray:
    kind = rng.random()
    if kind < 0.15:
        return cv2.GaussianBlur(image, (0, 0), 0.3 + blur * rng.uniform(0.1, 1.4))
    if kind < 0.4:
        reach, angle = blur * rng.uniform(0.5, 2.5) ** 2, rng.uniform(0, np.pi)
        radius = int(reach) + 1
        kernel = np.zeros((2 * radius + 1, 2 * radius + 1), np.float32)
        along = np.linspace(-reach, reach, 16)
        rows, columns = (np.rint(along * f(angle)).astype(int) + radius for f in (np.sin, np.cos))
        np.add.at(kernel, (rows, columns), 1 / 16)
        return cv2.filter2D(image, -1, kernel)
    if kind < 0.55:
        size = np.array(image.shape[1::-1])
        small = (size * (1 - blur * rng.uniform(0.3, 0.7))).astype(int).tolist()
        return cv2.resize(cv2.resize(image, small, interpolation=cv2.INTER_AREA), size.tolist())
    return image
