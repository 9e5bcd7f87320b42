# All faces of one frame; sent for every processed frame, empty when there are none.
# When the camera stops, one more is sent: empty, and with the last frame's number.
std_msgs/Header header  # the image's
uint64 frame            # counts the processed frames, from 1
uint32 width
uint32 height
Face[] faces
Event[] events          # of this frame; each is also sent on the topic events
uint32[] unsettled      # the numbers that may yet merge into others, in view or not
