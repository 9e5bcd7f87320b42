# An upright grey portrait, 112 pixels square, with the points on it. Empty means none.
int32 subject
uint8[] portrait
float64[] points  # x, y, x, y, ...
float32[] visibility
