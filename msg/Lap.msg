# One frame's trip through the five nodes. Each node passes on what it does not change.
std_msgs/Header header  # the image's
uint64 number           # 0 is an empty probe, which tests that the ring is whole: pass it on
float64 elapsed         # seconds since the previous lap
uint32 width
uint32 height
uint8[] grey            # the whole frame, as far as the detector
uint8[] picture         # the whole frame, BGR or grey, only while someone wants pictures
bool wants_picture      # set by the refiner, for the next lap

Track[] tracks
Track[] dropped         # since the previous lap
Box[] starts            # boxes from which users asked to start
string run              # the tag of the detector that issued the ids
uint32[] subjects       # the living ones
string[] names          # theirs
Sample[] lessons        # what the refiner is to learn
