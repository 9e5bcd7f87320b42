# A square in the image. The centre of the top-left pixel is 0, 0.
float64 x     # of the centre
float64 y
float64 size  # the side, in pixels
float64 roll  # radians, clockwise
