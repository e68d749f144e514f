#!/usr/bin/env bash
# Trains {{ trainer }} with the baseline anchors and with the learned ones. See README.txt.
# Edit these values, or set them before the command, as in: BATCH=8 bash train.sh

{% for variable in variables %}
{{ variable.name }}=${{ "{" }}{{ variable.name }}-{{ variable.value | quote }}}  # {{ variable.comment }}
{% endfor %}
PYTHON=${PYTHON-python}

set -euo pipefail
KIT=$(cd "$(dirname "$0")" && pwd)
VALUES="{% for variable in variables if variable.name != "SEEDS" %}{{ variable.name }}=${{ variable.name }} {% endfor %}"

stop() {
  echo "$1" >&2
  exit 2
}

need_file() {
  [ -e "${!1}" ] || stop "Set $1 at the top of train.sh. There is no file at '${!1}'."
}

{% block prepare %}{% endblock %}

train() {
{% block train %}{% endblock %}
}

for seed in $SEEDS; do
  for side in baseline learned; do
    run="$KIT/runs/$side-$seed"
    if [ -e "$run/kit.json" ]; then
      cmp -s "$KIT/kit.json" "$run/kit.json" || stop "$run is from another kit. Move it away first."
      [ "$(cat "$run/values.txt")" = "$VALUES" ] ||
        stop "$run was trained with other values. Use those, or delete the runs: $(cat "$run/values.txt")"
      echo "$run is already trained. Delete it to train it again."
    else
      mkdir -p "$run"
      train "$@"
      printf '%s\n' "$VALUES" >"$run/values.txt"
      cp "$KIT/kit.json" "$run"
    fi
  done
done
printf 'Done. Now run: anchorviz compare %q\n' "$KIT"
