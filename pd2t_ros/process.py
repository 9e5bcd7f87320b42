"""What a process of our own sets before it imports NumPy, OpenCV or ROS."""

import os


def use_one_thread() -> None:
    """The matrices and pictures here are so small that worker threads only spin."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
