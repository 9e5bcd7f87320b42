"""The peer of the nodes: one plain rclpy node round Face Mesh, with a flat array for its points."""

from array import array

import cv2
import mediapipe
import numpy as np
import rclpy
from sensor_msgs.msg import Image, JointState


def on_image(image):
    bgr = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    faces = mesh.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).multi_face_landmarks or []
    points = array(
        "d", (value for face in faces for point in face.landmark for value in (point.x, point.y))
    )
    publisher.publish(JointState(header=image.header, position=points))


rclpy.init()
node, mesh = rclpy.create_node("facemesh"), mediapipe.solutions.face_mesh.FaceMesh()
publisher = node.create_publisher(JointState, "mesh", 10)
node.create_subscription(Image, "image", on_image, 1)
rclpy.spin(node)
