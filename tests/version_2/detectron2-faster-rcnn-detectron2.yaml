# Anchors in input pixels, for a short side of 640 and a long side of at most 1000
# anchorviz: dataset=industrial detector=detectron2-faster-rcnn input_size=640 max_size=1000 resize=short-side ratio_count=3 include_ignored=false strides=4,8,16,32,64 seed=0 augment=false scale_range=0.8,1 above_half=0.466 matched=0.151
MODEL:
  ANCHOR_GENERATOR:
    SIZES:
      - [14.6]  # stride 4
      - [29.2]  # stride 8
      - [58.4]  # stride 16
      - [116.8]  # stride 32
      - [233.6]  # stride 64
    ASPECT_RATIOS: [[0.91, 1.53, 3.42]]  # height over width
    OFFSET: 0.0
INPUT:
  MIN_SIZE_TRAIN: (512, 538, 563, 589, 614, 640)
  MIN_SIZE_TRAIN_SAMPLING: "choice"
  MAX_SIZE_TRAIN: 1000
  MIN_SIZE_TEST: 640
  MAX_SIZE_TEST: 1000
