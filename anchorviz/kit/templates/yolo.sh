{% extends "base.sh" %}

{% block prepare %}
[ -e {{ program }} ] || stop "Run this script from the folder of {{ trainer }}, which holds {{ program }}."
need_file DATA
need_file HYP
"$PYTHON" "$KIT/yolo_dataset.py" "$DATA"  # writes dataset.yaml if the paths in DATA start at its own folder
if [ -e "$KIT/dataset.yaml" ]; then DATA="$KIT/dataset.yaml"; fi
{% if tile %}
"$PYTHON" "$KIT/check_tiles.py" {{ tile[0] }} {{ tile[1] }} "$DATA"
{% endif %}
{% if not has_configs %}
need_file MODEL
"$PYTHON" "$KIT/yolo_configs.py" "$MODEL"  # writes baseline.yaml and learned.yaml
{% endif %}
{% if not has_seeds %}
export TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1  # without it, YOLOv7 cannot load its own files from PyTorch 2.6 on
{% endif %}
{% endblock %}

{% block train %}
  if [ "$side" = baseline ]; then
    # As you would train without anchorviz: AutoAnchor replaces the anchors if they fit badly.
    anchors=(--cfg "$KIT/baseline.yaml" --hyp "$HYP")
  else
    # An anchors: line in the hyp file would override the learned anchors.
    grep -v '^anchors *:' "$HYP" >"$KIT/learned-hyp.yaml"
    anchors=(--cfg "$KIT/learned.yaml" --hyp "$KIT/learned-hyp.yaml" --noautoanchor)
  fi
  "$PYTHON" {{ program }} "${anchors[@]}" --data "$DATA" --weights "$WEIGHTS" --epochs "$EPOCHS" --batch-size "$BATCH" \
{% if has_seeds %}
    --img {{ size }} --seed "$seed" --patience 0 --project "$KIT/runs" --name "$side-$seed" --exist-ok "$@"
{% else %}
    --img-size {{ size }} {{ size }} --project "$KIT/runs" --name "$side-$seed" --exist-ok "$@"
{% endif %}
{% endblock %}
