# The recipe of the bundled face68 model. Paths are relative to `pd2t train --data`.
# There, fair_face is FairFace, cfp-dataset is all of CFP, bazy holds the Essex sets, KDEF holds
# that set's pictures at half size, and FaceXModel is ICT-FaceKit's.
name: face68
seed: 0
terms: >-
  Research use only, because the 300-W, WIDER FACE, YouTube Faces, CFP, Essex, KDEF and ImageNet
  data that trained these weights allow no more.
credits:
  - "300-W labels on AFW, LFPW and HELEN (training splits): Sagonas et al., iBUG"
  - "WIDER FACE: Yang et al."
  - "GENKI-4K: MPLab"
  - "YouTube Faces: Wolf et al."
  - "Celebrities in Frontal-Profile: Sengupta et al."
  - "Pointing'04, people 1 to 10: Gourier et al."
  - "FairFace (training split): Kärkkäinen and Joo, CC BY 4.0"
  - "The Essex face sets: Spacek, University of Essex"
  - "The Karolinska Directed Emotional Faces: Lundqvist, Flykt and Öhman"
  - "The public Face Mask Detection set"
  - "Pictures without faces: ImageNet, Pascal VOC, BSDS and the Houses set"
  - "Pictures without labels are model-labelled by MediaPipe's Face Landmarker (Google, Apache-2.0)"
  - "Their boxes are model-labelled by YuNet (libfacedetection), and their gazes by gaze-estimation-adas-0002 (Intel, Apache-2.0)"
  - "Rendered heads: ICT-FaceKit (USC Institute for Creative Technologies, MIT)"
  - "The embedder's targets are model-labelled by face-reidentification-retail-0095 (Intel, Apache-2.0)"

markup:
  points: 68
  mirror: [[0, 16], [1, 15], [2, 14], [3, 13], [4, 12], [5, 11], [6, 10], [7, 9], [17, 26],
    [18, 25], [19, 24], [20, 23], [21, 22], [31, 35], [32, 34], [36, 45], [37, 44], [38, 43],
    [39, 42], [40, 47], [41, 46], [48, 54], [49, 53], [50, 52], [55, 59], [56, 58], [60, 64],
    [61, 63], [65, 67]]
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
  # Pairs of points, upper then lower, whose gap opens and shuts quickly.
  openings: [[37, 41], [38, 40], [43, 47], [44, 46], [61, 67], [62, 66], [63, 65]]
  # The sellion, and an adult's usual distance between the outer corners of the eyes.
  head: {origin: 27, span: [36, 45], metres: 0.09}
  # Recognition networks align a face by its eyes, the tip of its nose and its mouth's corners.
  five_points: [[36, 39], [42, 45], [30], [48], [54]]
  # Those that the detail network is shown to follow: see docs/benchmarks.md.
  blendshapes: [browDownLeft, browDownRight, browInnerUp, browOuterUpLeft, browOuterUpRight,
    eyeBlinkLeft, eyeBlinkRight, eyeLookDownLeft, eyeLookDownRight, eyeLookInLeft, eyeLookInRight,
    eyeLookOutLeft, eyeLookOutRight, eyeLookUpLeft, eyeLookUpRight, eyeSquintLeft, eyeSquintRight,
    eyeWideLeft, eyeWideRight, jawOpen, mouthDimpleLeft, mouthDimpleRight, mouthFunnel, mouthLeft,
    mouthLowerDownLeft, mouthLowerDownRight, mouthPressLeft, mouthPressRight, mouthPucker,
    mouthRight, mouthRollLower, mouthRollUpper, mouthShrugLower, mouthShrugUpper, mouthSmileLeft,
    mouthSmileRight, mouthUpperUpLeft, mouthUpperUpRight]

data:
  labelled: ["stills/train/*/*.jpg"]
  unlabelled: ["faces/wider/*.jpg", "faces/genki/*.jpg", "faces/ytf/*.jpg", "faces/masks/*.jpg",
    "faces/pointing04/person0*.jpg", "faces/pointing04/person10*.jpg", fair_face/train,
    "cfp-dataset/Data/Images/*/*/frontal/*.jpg", bazy/grimace,
    "KDEF/*S.jpg", "KDEF/*H[LR].jpg",
    "KDEF/*NEF?.jpg", "KDEF/*SAF?.jpg"]  # in profile, the teachers miss an open mouth
  aimed: ["faces/pointing04/person0*.jpg", "faces/pointing04/person10*.jpg"]
  teacher: peers/face_landmarker.task
  box_teacher: peers/yunet_n_dynamic.onnx
  gaze_teacher: peers/intel
  second_teacher: face68
  backgrounds: ["backgrounds/train/*.jpg"]
  scenes: scenes/boxes.csv
  profiles: ["faces/cfp_profile/*.jpg"]
  # Each of the 68 points, for a profile that looks to the image's right, from CFP's 30: one of
  # theirs, or [a, b, t] for the place t of the way from a to b. The far side follows the outline.
  profile_points: [0, 1, 2, 3, 4, 5, 6, 7, 8,
    [8, 29, 0.2], [8, 29, 0.5], [8, 29, 0.9], [25, 26, 0.8], [24, 26, 0.6], [24, 20, 0.4],
    [15, 19, 0.7], [15, 18, 0.8],
    9, [9, 10, 0.5], 10, [10, 11, 0.5], 11,
    [11, 18, 0.3], [11, 18, 0.15], [11, 18, 0.1], [11, 18, 0.15], [11, 18, 0.4],
    18, 19, 20, 21, 24, 23, 22, [22, 23, 0.1], [22, 23, 0.4],
    12, 13, 14, 15, 17, 16,
    [15, 18, 0.75], [14, 18, 0.85], [14, 18, 0.85], [15, 18, 0.75], [17, 18, 0.75], [17, 18, 0.75],
    25, [25, 26, 0.55], [25, 26, 0.87], 26, [25, 26, 0.98], [25, 26, 0.8], [25, 27, 0.5],
    [25, 29, 0.75], [25, 29, 0.95], 29, [25, 29, 0.85], [25, 29, 0.5],
    [25, 27, 0.12], [25, 27, 0.8], 27, [25, 27, 0.97], [25, 27, 0.55], [25, 28, 0.97], 28,
    [25, 28, 0.8]]
  profile_hidden: [9, 10, 11, 12, 13, 14, 15, 16, 22, 23, 24, 25, 26, 34, 35, 42, 43, 44, 45, 46,
    47, 53, 54, 55, 64]

augmentation:
  # Corner, upper lid, corner, lower lid: training shuts these eyes, as photographs rarely do.
  eyes: [[36, 37, 38, 39, 40, 41], [42, 43, 44, 45, 46, 47]]
  # The inner lips in the same order: training opens this mouth.
  lips: [60, 61, 62, 63, 64, 65, 66, 67]
  # Training covers the hulls of these points with cloth: masks, worn high and low.
  covers: [[1, 3, 5, 7, 8, 9, 11, 13, 15, 28, 30], [2, 4, 6, 8, 10, 12, 14, 29, 30],
    [2, 3, 5, 7, 8, 9, 11, 13, 14, 28, 30], [3, 5, 8, 11, 13, 33, 51, 57]]

heads:
  folder: FaceXModel
  vertices: [1225, 1888, 1052, 367, 1719, 1722, 2199, 1447, 966, 3661, 4390, 3927, 3924, 2608, 3272,
    4088, 3443, 268, 493, 1914, 2044, 1401, 3615, 4240, 4114, 2734, 2509, 978, 4527, 4942, 4857,
    1140, 2075, 1147, 4269, 3360, 1507, 1542, 1537, 1528, 1518, 1511, 3742, 3751, 3756, 3721, 3725,
    3732, 5708, 5695, 2081, 0, 4275, 6200, 6213, 6346, 6461, 5518, 5957, 5841, 5702, 5711, 5533,
    6216, 6207, 6470, 5517, 5966]
  outline: [0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16]
  count: 32000

detail:
  points: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58,
    59, 60, 61, 62, 63, 64, 65, 66, 67]
  steps: 58000

# Chosen by the poses of rendered heads, and of Pointing'04's people 1 to 10.
relief: {depth: 0.65, nod: 3.0, jaw: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]}

# A new track needs this many times the odds of an old one: above what backgrounds reach.
newcomer_odds: 50

steps: {localiser: 50000, detector: 14000, evaluator: 7000}

verifier:
  faces: [faces/wider, faces/genki, faces/ytf, faces/masks, faces/cfp_profile, stills/train,
    "faces/pointing04/person0*.jpg", "faces/pointing04/person10*.jpg",
    "cfp-dataset/Data/Images/*/*/profile/*.jpg", "fair_face/train/*[0-3].jpg"]
  steps: 7000

embedder:
  teacher: peers/intel/face-reidentification-retail-0095.xml
  faces:
    - {pictures: [fair_face/train], share: 0.7}
    - {pictures: [cfp-dataset/Data/Images], share: 0.15, person_folder: 2}
    - {pictures: [bazy/faces94, bazy/faces95, bazy/faces96, bazy/grimace], share: 0.03,
      person_folder: 1}
    - {pictures: [faces/wider, faces/genki, faces/masks, stills/train], share: 0.12}
  steps: 18000
