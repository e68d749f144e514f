# Anchors in input pixels, for input size 960x960, resize: letterbox
# anchorviz: dataset=industrial detector=yolov5-p6 input_size=960 resize=letterbox k=12 include_ignored=false tile=640 strides=8,16,32,64 method=refined seed=0 guard=true augment=false scale_range=0.5,1.5 masks=even above_half=0.991 matched=1.000
anchors:
  - [7.1,7.5, 9.7,9, 8,12]  # P3/8
  - [12.4,12.1, 7,24.2, 11.3,16.2]  # P4/16
  - [16.5,17.7, 9.7,34.1, 24,24.5]  # P5/32
  - [14.3,49.1, 36.1,36, 56.3,52.9]  # P6/64
