# For input size 608x608, resize: stretch
YOLOv3Head:
  anchors: [[5, 5], [5, 7], [8, 8], [5, 15], [6, 22], [11, 12], [9, 31], [18, 18], [31, 30]]
  anchor_masks: [[6, 7, 8], [3, 4, 5], [0, 1, 2]]
YOLOv3Loss:
  downsample: [32, 16, 8]
TrainReader:
  batch_transforms:
    - BatchRandomResize: {target_size: [320, 352, 384, 416, 448, 480, 512, 544, 576, 608], random_size: true, random_interp: true, keep_ratio: false}
    - NormalizeBox: {}
    - PadBox: {num_max_boxes: 50}
    - BboxXYXY2XYWH: {}
    - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}
    - Permute: {}
    - Gt2YoloTarget:
        anchors: [[5, 5], [5, 7], [8, 8], [5, 15], [6, 22], [11, 12], [9, 31], [18, 18], [31, 30]]
        anchor_masks: [[6, 7, 8], [3, 4, 5], [0, 1, 2]]
        downsample_ratios: [32, 16, 8]
