{% extends "base.sh" %}

{% block prepare %}
command -v "$DARKNET" >/dev/null || stop "Set DARKNET at the top of train.sh. There is no program at '$DARKNET'."
need_file DATA
[ -z "$WEIGHTS" ] || need_file WEIGHTS
{% if not has_configs %}
need_file MODEL
{% endif %}
{% if tile %}
"$PYTHON" "$KIT/check_tiles.py" {{ tile[0] }} {{ tile[1] }} "$DATA"
{% endif %}
{% endblock %}

{% block train %}
  # Writes model.cfg and obj.data into the run's folder.
  "$PYTHON" "$KIT/darknet_config.py" {{ '"$KIT/$side.cfg"' if has_configs else '"$MODEL" --anchors "$side"' }} --data "$DATA" --run "$run" \
    --iterations "$ITERATIONS" --batch "$BATCH" --subdivisions "$SUBDIVISIONS"
  "$DARKNET" detector train "$run/obj.data" "$run/model.cfg" ${WEIGHTS:+"$WEIGHTS"} -dont_show -map -clear "$@" |
    tee "$run/train.log"
{% endblock %}
