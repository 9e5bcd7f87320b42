# The recipe of the bundled cat9 model. Paths are relative to `pd2t train --data`.
name: cat9
seed: 0
terms: >-
  Research use only, because the CAT and ImageNet data that trained these weights allow no more.
credits:
  - "The CAT data set: Zhang, Sun and Tang, 2008"
  - "Pictures without cats: ImageNet, BSDS and the Houses set"

# The eyes (0, 1), the mouth (2), and each ear's two ends and tip (3-5, 6-8).
markup:
  points: 9
  mirror: [[0, 1], [3, 8], [4, 7], [5, 6]]
  outline: [[0, 1, 2, 0], [3, 4, 5, 6, 7, 8]]

data:
  labelled: ["cats/train"]
  backgrounds: ["backgrounds/train"]
  not_backgrounds: ["backgrounds/train/voc_like*", "backgrounds/train/imagenet_n0212*"]

steps: {localiser: 5000, detector: 5000, evaluator: 2500}
