# All faces of one frame; sent for every processed frame, empty when there are none.
std_msgs/Header header  # the image's
uint64 frame            # counts the processed frames, from 1
uint32 width
uint32 height
Face[] faces
