"""The figures of PD²T §3.3.1. An error is infinite where a face has no claim."""

import numpy as np

LIMIT = 0.08


def auc(errors: np.ndarray) -> float:
    """The area under the cumulative error curve up to LIMIT, over LIMIT."""
    return float(np.maximum(1 - errors / LIMIT, 0).mean())


def failure_rate(errors: np.ndarray) -> float:
    """The percentage of errors above LIMIT."""
    return float(100 * (errors > LIMIT).mean())


def ced(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds from 0 to LIMIT, and the share of errors at or below each."""
    thresholds = np.linspace(0, LIMIT, 81)
    return thresholds, np.sort(errors).searchsorted(thresholds, "right") / len(errors)


def mean_length(vectors: np.ndarray) -> float:
    """Of (n, 2) vectors, without those that are absent; infinite if all are."""
    lengths = np.hypot(*vectors.T)
    lengths = lengths[~np.isnan(lengths)]
    return float(lengths.mean()) if len(lengths) else np.inf
