"""Keeps OpenCV and BLAS on the caller's thread. On work this small, their pools only spin."""

import threading

import cv2
from threadpoolctl import ThreadpoolController


class _OneThread:
    """The program's own settings come back when the last user leaves."""

    def __init__(self) -> None:
        libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._pools = [(each.get_num_threads, each.set_num_threads) for each in libraries]
        self._pools.append((cv2.getNumThreads, cv2.setNumThreads))
        self._lock, self._users, self._counts = threading.Lock(), 0, list[int]()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._counts = [count() for count, _ in self._pools]
                for _, assign in self._pools:
                    assign(1)

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for count, (_, assign) in zip(self._counts, self._pools, strict=True):
                    assign(count)


one_thread = _OneThread()
