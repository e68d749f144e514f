{% extends "base.sh" %}

{% block prepare %}
{% if holds_model %}
MODEL=${MODEL:-$KIT/model.yaml}
{% endif %}
for name in MODEL TRAIN_JSON TRAIN_IMAGES VAL_JSON VAL_IMAGES; do need_file "$name"; done
{% if tile %}
"$PYTHON" "$KIT/check_tiles.py" {{ tile[0] }} {{ tile[1] }} "$TRAIN_JSON" "$VAL_JSON"
{% endif %}
{% endblock %}

{% block train %}
  # Detectron2's own tools/train_net.py knows only its built-in datasets.
  "$PYTHON" "$KIT/detectron2_train.py" "$MODEL" "$KIT/$side.yaml" \
    --train "$TRAIN_JSON" "$TRAIN_IMAGES" --val "$VAL_JSON" "$VAL_IMAGES" \
    --weights "$WEIGHTS" --iterations "$ITERATIONS" --batch "$BATCH" --run "$run" --options SEED "$seed" "$@"
{% endblock %}
