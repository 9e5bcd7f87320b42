"""Heads for RViz."""

from typing import Any

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from pd2t_ros.formats.overlay import colour_of


def head_markers(faces: Any) -> Any:
    """For each face of a Faces message: a head, and an arrow where it points."""
    markers = [Marker(header=faces.header, action=Marker.DELETEALL)]
    for face in faces.faces:
        if face.has_pose:
            blue, green, red = (level / 255 for level in colour_of(face.number))
            colour = ColorRGBA(r=red, g=green, b=blue, a=0.8)
            for kind, (x, y, z) in (
                (Marker.SPHERE, (0.12, 0.15, 0.22)),
                (Marker.ARROW, (0.25, 0.015, 0.015)),
            ):
                scale = Vector3(x=x, y=y, z=z)
                markers.append(
                    Marker(
                        header=faces.header,
                        ns=face.id,
                        id=kind,
                        type=kind,
                        pose=face.pose,
                        scale=scale,
                        color=colour,
                    )
                )
    return MarkerArray(markers=markers)
