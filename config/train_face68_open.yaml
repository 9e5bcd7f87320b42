# A face model made only of material whose licence allows commercial use. Paths are relative to
# `pd2t train --data`. There, fair_face is FairFace, FaceXModel is ICT-FaceKit's, and open holds these
# sets, scaled to 320 pixels. Each is named with a GitHub repository that has it.
#
#   london/faces      wushuchris/BeautyML: all 1,020 pictures. The sitters agreed to use in studies
#                     and to illustrate research, which is narrower than the licence.
#   rooms/no_face     MiguelARD/DoorDetect-Dataset: only the files that have an Open Images id
#   clothing/no_face  alexeygrigorev/clothing-dataset: 750
#   grocery/no_face   marcusklasson/GroceryStoreDataset: 300
#   flowers/no_face   nairshanker/Final_RICEproject_ImageRecognition_flowers: 250 of flower_photos
#   hands/no_face     ardamavi/Sign-Language-Digits-Dataset: 250
#
# Leave out of no_face any picture that shows a face; Face Landmarker's detector found them for us.
# The steps are those of the bundled weights.
name: face68_open
seed: 0
terms: >-
  Apache-2.0, as the code is. Every source allows commercial use; pass these credits on with the
  weights. We have not seen the data on which the teachers were trained.
credits:
  - "FairFace (training split): Kärkkäinen and Joo, CC BY 4.0"
  - "Face Research Lab London Set: DeBruine and Jones, CC BY 4.0"
  - "Rendered heads: ICT-FaceKit (USC Institute for Creative Technologies, MIT)"
  - "Rooms and objects: Flickr's photographers, through Open Images, which lists them as CC BY 2.0"
  - "Flowers: Flickr's photographers, through TensorFlow's flower_photos, CC BY 2.0"
  - "Clothing dataset: Grigorev and contributors, CC0"
  - "Grocery Store Dataset: Klasson, Zhang and Kjellström, MIT"
  - "Sign Language Digits Dataset: Mavi and Dikle, Apache-2.0"
  - "Points, irises and blendshapes are model-labelled by MediaPipe's Face Landmarker (Google, Apache-2.0)"
  - "Gazes are model-labelled by gaze-estimation-adas-0002 and head-pose-estimation-adas-0001 (Intel, Apache-2.0)"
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
  unlabelled: ["fair_face/train/*[0-3].jpg", open/london/faces]
  teacher: peers/face_landmarker.task
  # Each of the 68 points among the mesh's vertices: one of them, or [a, b, t] for the place t of
  # the way from a to b. They are evenly spaced along the jaw, the nose, the lids and the lips.
  teacher_points:
    [[127, 234, 0.2], [234, 93, 0.4], [93, 132, 0.5], [132, 58, 0.5], [58, 172, 0.7],
    [136, 150, 0.1], [150, 149, 0.7], [176, 148, 0.5], 152, [400, 377, 0.5], [379, 378, 0.7],
    [365, 379, 0.1], [288, 397, 0.7], [361, 288, 0.5], [323, 361, 0.5], [454, 323, 0.4],
    [356, 454, 0.2],
    [70, 46, 0.4], [63, 53, 0.3], [105, 52, 0.3], [66, 65, 0.4], [107, 55, 0.5],
    [336, 285, 0.5], [296, 295, 0.4], [334, 282, 0.3], [293, 283, 0.3], [300, 276, 0.4],
    [168, 6, 0.2], [6, 197, 0.8], [195, 5, 0.6], 4,
    [98, 97, 0.2], [97, 2, 0.1], 2, [326, 2, 0.1], [327, 326, 0.2],
    33, [160, 159, 0.5], [158, 157, 0.5], 133, [153, 154, 0.2], [144, 145, 0.3],
    362, [385, 384, 0.5], [387, 386, 0.5], 263, [373, 374, 0.3], [380, 381, 0.2],
    61, [40, 39, 0.5], 37, 0, 267, [270, 269, 0.5],
    291, [321, 405, 0.5], [405, 314, 0.9], 17, [181, 84, 0.9], [91, 181, 0.5],
    78, [81, 82, 0.7], 13, [311, 312, 0.7], 308, [402, 317, 0.7], 14, [178, 87, 0.7]]
  gaze_teacher: peers/intel
  backgrounds: ["open/*/no_face/*.jpg"]
  # Few pictures show the whole head, and none a full profile.
  shares: {taught: 0.04, cropped: 0.27, blurred: 0.06, expressive: 0.14, hard: 0.05}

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
  count: 16000

detail:
  points: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58,
    59, 60, 61, 62, 63, 64, 65, 66, 67]
  steps: 8800

# Chosen by the poses of rendered heads, and of the London set's frontal pictures.
relief: {depth: 0.72, nod: 2.0, jaw: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]}

newcomer_odds: 50

steps: {localiser: 9900, detector: 7600, evaluator: 3700}

verifier:
  faces: [open/london/faces, "fair_face/train/*[0-3].jpg"]
  steps: 2000

embedder:
  teacher: peers/intel/face-reidentification-retail-0095.xml
  faces: [{pictures: [fair_face/train]}]
  steps: 2300
  even: 0.175  # one pair in 400 of the London set's strangers scores more
