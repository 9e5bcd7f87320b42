format: 1
name: cat9
markup:
  points: 9
  mirror:
  - [0, 1]
  - [3, 8]
  - [4, 7]
  - [5, 6]
  outline:
  - [0, 1, 2, 0]
  - [3, 4, 5, 6, 7, 8]
  openings: []
  head: null
detector: {file: detector.onnx, size: 176, channels: 1, axes: nchw, scale: 1.0, offset: 0.0, output: grid,
  units: pixels, smallest: 19.0, largest: 38.0, threshold: 0.35}
localiser: {file: localiser.onnx, size: 96, channels: 1, axes: nchw, scale: 1.0, offset: 0.0, margin: 1.3,
  output: xyxy, units: pixels}
evaluator:
  file: evaluator.onnx
  size: 48
  calibration: [0.8114, -3.6302, 3.4196]
  newcomer_odds: 10.0
