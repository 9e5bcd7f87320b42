"""The ring's one way in: admits the newest image whenever the last lap has come round."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import Header

from pd2t_ros import srv
from pd2t_ros.errors import InputError
from pd2t_ros.maths.boxes import Box, box_of
from pd2t_ros.models.folder import Model
from pd2t_ros.nodes.camera_feed import CameraFeed
from pd2t_ros.nodes.health import Health
from pd2t_ros.nodes.laps import PROBE, Parcel
from pd2t_ros.nodes.ring import RING, RingNode
from pd2t_ros.nodes.services import serve
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import nanoseconds_of
from pd2t_ros.sources.pixels import decode_message
from pd2t_ros.stages.box_tracker import BoxTracker, queue_start
from pd2t_ros.stages.lap import Lap

_PROBE_GAP, _TICK = 0.05, 0.5  # seconds
_START_UP = 10.0  # seconds that the other nodes may take before that is logged


class BoxTrackerNode(RingNode):
    name, reads = "box_tracker", "coast reliability transport lap_timeout"

    @staticmethod
    def make_stage(model: Model, settings: Settings) -> BoxTracker:
        return BoxTracker(settings)

    def __init__(self, composed: bool) -> None:
        super().__init__(composed)
        self._feed: CameraFeed | None = None
        self._newest: Any = None
        self._finished: Lap | None = None
        self._awaited: int | None = None
        self._starts: list[Box] = []
        self._first_stamp: int | None = None
        self._wants_picture = composed
        self._sent, self._patience, self._health = self.now(), 1.0, Health(self.now())
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self._probing = self.every(_PROBE_GAP, self._probe)
        self.every(_TICK, self._tick)
        serve(self, srv.StartTrack, "start_track", self._start_track)

    def on_deactivate(self, state: Any) -> Any:
        self._newest = self._finished = self._awaited = None
        return super().on_deactivate(state)

    def receive(self, parcel: Parcel) -> None:
        lap = parcel.lap
        if lap.number == PROBE:
            self._probing.cancel()
            self._feed = self._feed or CameraFeed(
                self, "image", self._on_image, self.options.transport
            )
        elif lap.number != self._awaited:
            # A late lap shows a slow machine, not a missing node.
            self._patience = min(2 * self._patience, 16)
        else:
            self._finished, self._awaited, self._patience = lap, None, max(0.9 * self._patience, 1)
            self._wants_picture = parcel.wants_picture or self.successor is not None
            self._health.latencies.append(self.now() - self._sent)
            self._health.faces = sum(
                bool(each.reported_fit and each.identity) for each in lap.tracks
            )
            self._admit()

    def _probe(self) -> None:
        """Images are taken only once the ring is whole, so that the first is not lost."""
        if self.active:
            self.send(Parcel(Lap(PROBE, 0.0, 0, 0), Header()))

    def _on_image(self, message: Any) -> None:
        if self.active:
            self._health.skipped += self._newest is not None
            self._newest = message
            self._admit()

    def _admit(self) -> None:
        if self._awaited is not None:
            if self.now() - self._sent < self._patience * self.options.lap_timeout:
                return
            self._give_up()
        if self._newest is None:
            return
        message, self._newest, sent = self._newest, None, self.now()
        stamp = nanoseconds_of(message.header)
        self._first_stamp = stamp if self._first_stamp is None else self._first_stamp
        try:
            image = decode_message(message)
            lap = self.stage.step(
                image, (stamp - self._first_stamp) / 1e9, self._finished, self._starts
            )
            self._awaited, self._sent, self._starts = lap.number, sent, []
            self.send(Parcel(lap, message.header, image if self._wants_picture else None))
        except InputError as error:
            self._health.bad += 1
            self._trouble(f"image {getattr(message, 'encoding', '')}", f"dropped an image: {error}")

    def _give_up(self) -> None:
        """Anyone may be in the old boxes by now, so their faces must be found anew."""
        self._awaited = None
        self._health.timed_out += 1
        self._trouble("ring", f"a lap did not come round; {self._gaps()}")
        if self._finished:
            self._finished.tracks = []

    def _gaps(self) -> str:
        absent = [name for name, topic in RING.items() if not self.count_publishers(topic)]
        return f"not running: {', '.join(absent)}" if absent else "a node is slow or inactive"

    def _trouble(self, kind: str, text: str) -> None:
        self._health.trouble = text
        self.complain(kind, text)

    def _tick(self) -> None:
        if not self.active:
            return
        if self._feed:
            self._feed.match()
            self._admit()
        if self.now() - self._health.since < 1 - _TICK / 2:
            return
        if self._feed and self._feed.silent and self._awaited is None:
            self._trouble("silence", self._feed.why_silent())
        elif not self._feed and self.now() - self._sent > _START_UP:
            self._trouble("ring", f"waiting for the other nodes; {self._gaps()}")
        camera, lost = (self._feed.topic, self._feed.lost) if self._feed else ("", 0)
        status = self._health.status(
            f"{self.get_namespace().rstrip('/')}/pd2t", camera, lost, self.now()
        )
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))

    def _start_track(self, request: Any, response: Any) -> None:
        box = box_of(request.x, request.y, request.width, request.height)
        if self._finished:
            box.check_meets(self._finished.width, self._finished.height)
        queue_start(self._starts, box)
