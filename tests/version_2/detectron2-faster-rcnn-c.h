// Anchors in input pixels, for a short side of 640 and a long side of at most 1000
// anchorviz: dataset=industrial detector=detectron2-faster-rcnn input_size=640 max_size=1000 resize=short-side ratio_count=3 include_ignored=false strides=4,8,16,32,64 seed=0 augment=false scale_range=0.8,1 above_half=0.466 matched=0.151
#pragma once

#define ANCHOR_SHORT_SIDE 640
#define ANCHOR_MAX_SIZE 1000
#define ANCHOR_MAPS 5
#define ANCHOR_TOTAL 15

// The finest feature map comes first. Each takes the next anchor_counts[i] anchors, as width and height.
static const int anchor_strides[ANCHOR_MAPS] = {4, 8, 16, 32, 64};
static const int anchor_counts[ANCHOR_MAPS] = {3, 3, 3, 3, 3};
static const float anchors[ANCHOR_TOTAL][2] = {
    {15.3f, 13.93f}, {11.8f, 18.06f}, {7.89f, 27.0f},  // stride 4
    {30.61f, 27.86f}, {23.61f, 36.12f}, {15.79f, 54.0f},  // stride 8
    {61.22f, 55.71f}, {47.21f, 72.24f}, {31.58f, 108.0f},  // stride 16
    {122.44f, 111.42f}, {94.43f, 144.47f}, {63.16f, 216.0f},  // stride 32
    {244.88f, 222.84f}, {188.85f, 288.95f}, {126.32f, 432.0f},  // stride 64
};
static const float anchor_size[ANCHOR_TOTAL] = {14.6f, 14.6f, 14.6f, 29.2f, 29.2f, 29.2f, 58.4f, 58.4f, 58.4f, 116.8f, 116.8f, 116.8f, 233.6f, 233.6f, 233.6f};
static const float anchor_height_over_width[ANCHOR_TOTAL] = {0.91f, 1.53f, 3.42f, 0.91f, 1.53f, 3.42f, 0.91f, 1.53f, 3.42f, 0.91f, 1.53f, 3.42f, 0.91f, 1.53f, 3.42f};
static const float anchor_offset[ANCHOR_TOTAL] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
