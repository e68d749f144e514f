# Anchors in input pixels, for a short side of 640 and a long side of at most 1000
# anchorviz: dataset=industrial detector=detectron2-faster-rcnn input_size=640 max_size=1000 resize=short-side ratio_count=3 include_ignored=false strides=4,8,16,32,64 seed=0 augment=false scale_range=0.8,1 above_half=0.466 matched=0.151
strides: [4, 8, 16, 32, 64]
sizes:
  - [14.6]
  - [29.2]
  - [58.4]
  - [116.8]
  - [233.6]
aspect_ratios: [0.91, 1.53, 3.42]  # height over width
offset: 0  # of the first anchor's centre, in strides
