# A sample from a person's gallery: upright, grey and 112 pixels square, with the points on it.
uint32 person
uint32 version    # of their gallery, once this was added
uint8[] pixels
float64[] points  # x, y, x, y, ...
float32[] visibility
