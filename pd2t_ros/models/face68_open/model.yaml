format: 1
name: face68_open
markup:
  points: 68
  mirror:
  - [0, 16]
  - [1, 15]
  - [2, 14]
  - [3, 13]
  - [4, 12]
  - [5, 11]
  - [6, 10]
  - [7, 9]
  - [17, 26]
  - [18, 25]
  - [19, 24]
  - [20, 23]
  - [21, 22]
  - [31, 35]
  - [32, 34]
  - [36, 45]
  - [37, 44]
  - [38, 43]
  - [39, 42]
  - [40, 47]
  - [41, 46]
  - [48, 54]
  - [49, 53]
  - [50, 52]
  - [55, 59]
  - [56, 58]
  - [60, 64]
  - [61, 63]
  - [65, 67]
  outline:
  - [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
  - [17, 18, 19, 20, 21]
  - [22, 23, 24, 25, 26]
  - [27, 28, 29, 30]
  - [31, 32, 33, 34, 35]
  - [36, 37, 38, 39, 40, 41, 36]
  - [42, 43, 44, 45, 46, 47, 42]
  - [48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 48]
  - [60, 61, 62, 63, 64, 65, 66, 67, 60]
  openings:
  - [37, 41]
  - [38, 40]
  - [43, 47]
  - [44, 46]
  - [61, 67]
  - [62, 66]
  - [63, 65]
  head:
    origin: 27
    span: [36, 45]
    metres: 0.09
  five_points:
  - [36, 39]
  - [42, 45]
  - [30]
  - [48]
  - [54]
  blendshapes: [browDownLeft, browDownRight, browInnerUp, browOuterUpLeft, browOuterUpRight, eyeBlinkLeft,
    eyeBlinkRight, eyeLookDownLeft, eyeLookDownRight, eyeLookInLeft, eyeLookInRight, eyeLookOutLeft, eyeLookOutRight,
    eyeLookUpLeft, eyeLookUpRight, eyeSquintLeft, eyeSquintRight, eyeWideLeft, eyeWideRight, jawOpen,
    mouthDimpleLeft, mouthDimpleRight, mouthFunnel, mouthLeft, mouthLowerDownLeft, mouthLowerDownRight,
    mouthPressLeft, mouthPressRight, mouthPucker, mouthRight, mouthRollLower, mouthRollUpper, mouthShrugLower,
    mouthShrugUpper, mouthSmileLeft, mouthSmileRight, mouthUpperUpLeft, mouthUpperUpRight]
detector: {file: detector.onnx, size: 176, channels: 1, axes: nchw, scale: 1.0, offset: 0.0, output: grid,
  units: pixels, smallest: 19.0, largest: 38.0, threshold: 0.35}
localiser: {file: localiser.onnx, size: 96, channels: 1, axes: nchw, scale: 1.0, offset: 0.0, margin: 1.3,
  output: xyxy, units: pixels}
evaluator:
  file: evaluator.onnx
  size: 48
  calibration: [0.8659, -3.27, 3.1607]
  newcomer_odds: 50.0
verifier: {file: verifier.onnx, size: 64}
embedder:
  file: embedder.onnx
  size: 96
  cohort: cohort.npz
  calibration: {even: 0.175, spread: 0.025, neighbours: 10, most_cohort_score: 1.0}
detail:
  file: detail.onnx
  size: 48
  eyes:
  - [36, 37, 38, 39, 40, 41]
  - [42, 43, 44, 45, 46, 47]
  mouth: [48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67]
