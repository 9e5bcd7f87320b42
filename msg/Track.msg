# A box being followed. Its fit and verdict are the previous lap's, until their node's turn.
uint64 number
int32 subject     # -1 while nobody knows who it is
Box box
bool given        # started from a user's box
float64 lost_for  # seconds since a fit was accepted

# Grey pixels round the box, row by row. Pixel u, v lies at view_x + view_step * u, and likewise y.
uint8[] view
uint32 view_width
float64 view_x
float64 view_y
float64 view_step

# The localiser's fit, in the frame's pixels. The last two may stay empty.
float64[] points  # x, y, x, y, ...
float32[] uncertainty
float32[] visibility

float64 confidence
bool accepted
Sample sample  # from the latest accepted fit
