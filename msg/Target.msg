# The face that a robot's head should follow.
uint8 LOST = 0
uint8 TRACKING = 1
uint8 COASTING = 2  # the face is not seen, and its box is followed

std_msgs/Header header  # the image's
uint8 state
string id               # empty when lost
geometry_msgs/Point point
