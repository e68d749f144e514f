"""Small model configs with the layouts of the real ones."""

import re

NINE = "11,12,  20,31,  35,22,  33,60,  64,48,  61,120,  110,95,  150,200,  370,320"
SIX = "11,12,  20,31,  35,60,  80,85,  130,170,  340,320"


def _conv(stride=1, filters=16):
    return f"[convolutional]\nfilters={filters}\nsize=3\nstride={stride}\n\n"


def _head(mask, anchors, more=""):
    lines = f"mask = {mask}\nanchors = {anchors}\nclasses=2\nnum={anchors.count(',') // 2 + 1} # pairs\n{more}"
    return f"{_conv(filters=21)}[yolo]\n#mask = 9\n{lines}\n"


def _route(layers):
    return f"[route]\nlayers = {layers}\n\n"


_NET = "# caméra\n[net]\n#width=32\nwidth=512\nheight=320\n\n"
_BACKBONE = _conv(2) * 5  # layers 0 to 4, at strides 2 to 32
_UP = "[upsample]\nstride=2\n\n"
_POOLED = (_conv() + "[maxpool]\nsize=2\nstride=2\n\n") * 5 + "[maxpool]\nsize=2\nstride=1\n\n"

DARKNET = {
    "yolov3": _NET + _BACKBONE + _head("6,7,8", NINE) + _route(-3) + _UP + _route("-1, 3") + _head("3,4,5", NINE)
    + _route(-3) + _UP + _route("-1, 2") + _head("0,1,2", NINE),
    "yolov4": _NET + "letter_box=1\n" + _BACKBONE + _route(2) + _head("0,1,2", NINE, "iou_thresh=0.213\n")
    + _route(-3) + _conv(2) + _head("3,4,5", NINE, "iou_thresh=0.213\n")
    + _route(-3) + _conv(2) + "[shortcut]\nfrom=4\n\n" + _head("6,7,8", NINE, "iou_thresh=0.213\n"),
    "yolov3-tiny": _NET + _POOLED + _head("3,4,5", SIX) + _route(-3) + _UP + _route("-1, 8") + _head("0,1,2", SIX),
    "yolov4-tiny": _NET + _BACKBONE + _head("3,4,5", SIX, "resize=1.5\n") + _route(-3) + _UP + _route("-1, 3")
    + _head("1,2,3", SIX, "resize=1.5\n"),
}  # fmt: skip

THREE_ROWS = (
    "\n  - [11,12, 20,31, 35,22]  # fine\n  - [ 33,60,  64,48,  61,120 ]\n  - [110,95, 150,200, 370,320] # coarse"
)
FOUR_ROWS = THREE_ROWS + "\n  # the largest\n  - [430,600, 700,400, 900,800]"


def model_yaml(anchors=THREE_ROWS, inputs=(2, 3, 4), module="Conv"):
    """Layer i has stride 2 ** (i + 1)."""
    layers = "".join(f"   [-1, 1, {module}, [16, 3, 2]],  # 层\n" for _ in range(6))
    head = "  [[-1, 1, nn.Upsample, [None, 2, 'nearest']],\n   [[-1, 4], 1, Concat, [1]],\n"
    head += f"   [{list(inputs)}, 1, Detect, [nc, anchors]]]"
    return f"# anchors: see below\nnc: 2\nanchors: {anchors}\n\nbackbone:\n  [\n{layers}  ]\nhead:\n{head}\n"


def run_over_base(text, base):
    """The variables of an OpenMMLab config. As in MMEngine, `_base_` stands for the base's content."""
    names = {"_base_": base}
    exec(re.sub("(?m)^_base_ = .*", "", text), names)
    return names
