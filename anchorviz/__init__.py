from anchorviz.errors import InputError
from anchorviz.labels import Labels, read_labels
from anchorviz.sizes import input_sizes
