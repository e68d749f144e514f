from anchorviz.errors import InputError
from anchorviz.labels import Labels, read_labels
from anchorviz.sizes import input_sizes
from anchorviz.analysis import analyze
from anchorviz.core.clustering import elbow, learn_anchors
from anchorviz.core.measures import evaluate
