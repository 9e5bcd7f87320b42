"""The detector's node."""

from pd2t_ros.errors import InputError
from pd2t_ros.nodes.laps import Parcel
from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.stages.detector import Detector


class PictorialDetectorNode(RingNode):
    name, make_stage = "pictorial_detector", Detector
    reads = "device preset max_faces smallest_face generic_detector pictorial_detector rotation"

    def step(self, parcel: Parcel) -> None:
        lap = parcel.lap
        if lap.image is None:
            raise InputError("grey is empty, and the detector needs the frame")
        self.stage.step(lap)
        lap.image, lap.starts, lap.updates, lap.versions = None, [], [], {}
