string id           # the run's tag, an underscore, and the number
uint32 number       # from 0; a person keeps it until they are forgotten
string name         # of a saved or loaded person; else empty
float32 confidence  # the probability that the points lie on a face
Box box
float32[] x         # pixels, one for each point of the markup
float32[] y
float32[] visibility   # 0 (covered, or out of frame) to 1
float32[] uncertainty  # expected error, in pixels
bool has_pose
# In the image's optical frame. As in REP-155: at the sellion, x out of the face, z to the scalp.
geometry_msgs/Pose pose
geometry_msgs/Point centre  # the mean of the head's points, which is OpenFace's origin
uint32 track        # changes when the face was lost in between
bool settled        # the id will not merge into another
