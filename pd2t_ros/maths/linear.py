"""A solver for the small systems inside kernels, where LAPACK's call costs more than its work."""

import numpy as np

from pd2t_ros.maths.compiled import kernel


@kernel
def solve_in_place(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Cholesky on the lower triangle of a positive definite `matrix`; the answer is `vector`."""
    size = len(vector)
    for row in range(size):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= matrix[row, k] * matrix[column, k]
            if column < row:
                matrix[row, column] = rest / matrix[column, column]
            else:
                matrix[row, row] = np.sqrt(max(rest, 1e-18))
        for k in range(row):
            vector[row] -= matrix[row, k] * vector[k]
        vector[row] /= matrix[row, row]
    for row in range(size - 1, -1, -1):
        for k in range(row + 1, size):
            vector[row] -= matrix[k, row] * vector[k]
        vector[row] /= matrix[row, row]
