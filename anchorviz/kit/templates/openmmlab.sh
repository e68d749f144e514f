{% extends "base.sh" %}

{% block prepare %}
[ -e tools/train.py ] || stop "Run this script from the folder of {{ trainer }}, which holds tools/train.py."
{% if holds_model %}
MODEL=${MODEL:-$KIT/model.py}
{% endif %}
need_file MODEL
if {{ "true" if tile else '[ "$MODEL" = %s ] || [ -n "$TRAIN_JSON$VAL_JSON" ]' % (own_model | quote) }}; then
  for name in TRAIN_JSON TRAIN_IMAGES VAL_JSON VAL_IMAGES; do need_file "$name"; done
fi
{% if tile %}
"$PYTHON" "$KIT/check_tiles.py" {{ tile[0] }} {{ tile[1] }} "$TRAIN_JSON" "$VAL_JSON"
{% endif %}
{% endblock %}

{% block train %}
  # Writes the whole config: MODEL, then the anchors and the input size, then the values above.
  "$PYTHON" "$KIT/openmmlab_config.py" "$MODEL" "$KIT/$side.py" "$run/$side.py" --seed "$seed" \
    --train "$TRAIN_JSON" "$TRAIN_IMAGES" --val "$VAL_JSON" "$VAL_IMAGES" \
    --weights "$WEIGHTS" --epochs "$EPOCHS" --batch "$BATCH"
  "$PYTHON" tools/train.py "$run/$side.py" --work-dir "$run" "$@"
{% endblock %}
