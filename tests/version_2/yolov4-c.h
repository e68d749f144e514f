// Anchors in input pixels, for input size 608x320, resize: letterbox
// anchorviz: dataset=industrial detector=yolov4 input_size=608x320 resize=letterbox k=7 include_ignored=false strides=8,16,32 method=refined seed=0 augment=false scale_range=0.71,1.4 jitter=0.3 masks=range above_half=0.776 matched=1.000
#pragma once

#define ANCHOR_INPUT_WIDTH 608
#define ANCHOR_INPUT_HEIGHT 320
#define ANCHOR_MAPS 3
#define ANCHOR_TOTAL 7

// The finest feature map comes first. Each takes the next anchor_counts[i] anchors, as width and height.
static const int anchor_strides[ANCHOR_MAPS] = {8, 16, 32};
static const int anchor_counts[ANCHOR_MAPS] = {3, 2, 2};
static const float anchors[ANCHOR_TOTAL][2] = {
    {3.0f, 3.0f}, {4.0f, 8.0f}, {12.0f, 14.0f},  // stride 8
    {76.0f, 76.0f}, {108.0f, 108.0f},  // stride 16
    {152.0f, 152.0f}, {215.0f, 215.0f},  // stride 32
};
