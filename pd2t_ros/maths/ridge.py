"""Ridge regression that keeps its sums, so that it can grow and change basis (Peng Eq. 5-6)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Ridge:
    """Inputs are (m, parts, k) coefficients; a constant 1 follows them in the sums."""

    gram: np.ndarray
    moment: np.ndarray
    penalty: float

    @staticmethod
    def empty(inputs: int, outputs: int, penalty: float) -> "Ridge":
        return Ridge(np.zeros((inputs + 1, inputs + 1)), np.zeros((inputs + 1, outputs)), penalty)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.linalg.solve(self.gram + self.penalty * np.eye(len(self.gram)), self.moment)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return np.asarray(inputs.reshape(len(inputs), -1) @ self.weights[:-1] + self.weights[-1])

    def increment(
        self, inputs: np.ndarray, outputs: np.ndarray, weight: float = 1.0, kept: float = 1.0
    ) -> "Ridge":
        rows = np.c_[inputs.reshape(len(inputs), -1), np.ones(len(inputs))]
        gram = kept * self.gram + weight * (rows.T @ rows)
        return Ridge(gram, kept * self.moment + weight * (rows.T @ outputs), self.penalty)

    def carried(self, turns: np.ndarray, shifts: np.ndarray, outputs: np.ndarray) -> "Ridge":
        """The sums as if each part's input a had been `turns @ a + shifts`, and y `outputs @ y`."""

        def left(sums: np.ndarray) -> np.ndarray:
            parts = turns @ sums[:-1].reshape(*shifts.shape, -1) + shifts[..., None] * sums[-1]
            return np.concatenate([parts.reshape(shifts.size, -1), sums[-1:]])

        return Ridge(left(left(self.gram).T), left(self.moment) @ outputs.T, self.penalty)
