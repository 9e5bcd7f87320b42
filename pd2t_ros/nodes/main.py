"""The executables. `python -m pd2t_ros.nodes.main NAME` runs one by name."""

import atexit
import gc
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from pd2t_ros.errors import InputError
from pd2t_ros.nodes.processes import what_nodes_lack
from pd2t_ros.nodes.transport import offer_profile
from pd2t_ros.process import skip_unused_imports, use_one_thread
from pd2t_ros.signals import ending_signals

STAGES = ("box_tracker", "pictorial_detector", "localiser", "evaluator", "refiner")
_CRASHED = 70  # and not 1, which tells the launch that a respawn is of no use
_EXIT_SECONDS = 20


class _Stopped(BaseException):
    """A signal asked the process to end."""


def run(*names: str) -> int:
    """Run these nodes in this process."""
    use_one_thread()
    skip_unused_imports()
    offer_profile(os.environ, small=set(names) <= {*STAGES[1:-1], "follow_head"})
    signals: list[int] = []
    # Noted, not raised: the nodes must still be able to say that they are stopping.
    for number in (signal.SIGINT, signal.SIGTERM, *ending_signals()):
        signal.signal(number, lambda number, _: signals.append(number))
    if lack := what_nodes_lack():
        return _fail(lack)
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        return _fail(" ".join(str(error).split()))
    # Fast DDS can deadlock in its own exit handler if a peer leaves just then. An alarm ends that.
    atexit.register(signal.alarm, _EXIT_SECONDS)
    executor = _executor()

    def spin(seconds: float) -> None:
        executor.spin_once(seconds)
        if signals:
            raise _Stopped

    try:
        _serve(names, executor, spin)
    except _Stopped:
        pass
    except InputError as error:
        return _fail(str(error))
    except Exception:
        traceback.print_exc()
        return _CRASHED
    finally:
        _shut_down(executor)
        rclpy.shutdown()
    return 0


def _shut_down(executor: Any) -> None:
    end = 0.0
    for node in executor.get_nodes():
        if getattr(node, "active", False):
            node.trigger_shutdown()
            end = max(end, time.monotonic() + node.farewell)
    while (left := end - time.monotonic()) > 0:
        executor.spin_once(left)
    for node in executor.get_nodes():
        node.destroy_node()
    executor.shutdown()


def _serve(names: tuple[str, ...], executor: Any, spin: Callable[[float], None]) -> None:
    nodes, composed = [], len(names) > 1
    for name in names:
        kind = getattr(
            import_module(f"pd2t_ros.nodes.{name}"), name.title().replace("_", "") + "Node"
        )
        nodes.append(kind(composed) if name in STAGES else kind())
        executor.add_node(nodes[-1])
    if names == ("replay",):
        nodes[0].play(spin)
        return
    for node, successor in zip(nodes, nodes[1:] + nodes[:1], strict=True):
        if composed:
            node.successor = successor
        if names[0] in STAGES and node.options.autostart:
            node.start()
    gc.freeze()  # a full collection would stall a lap to walk Numba's objects
    while True:
        spin(0.5)


def _executor() -> Any:
    """The events executor, from Jazzy on, does not walk every entity on every message."""
    try:
        from rclpy.experimental import EventsExecutor as Executor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor as Executor
    return Executor()


def _fail(reason: str) -> int:
    print(f"pd2t: {reason}", file=sys.stderr)
    return 1


box_tracker = partial(run, "box_tracker")
pictorial_detector = partial(run, "pictorial_detector")
localiser = partial(run, "localiser")
evaluator = partial(run, "evaluator")
refiner = partial(run, "refiner")
composed = partial(run, *STAGES)
replay = partial(run, "replay")
follow_head = partial(run, "follow_head")

if __name__ == "__main__":
    sys.exit(composed() if sys.argv[1] == "composed" else run(sys.argv[1]))
