#!/usr/bin/env bash
# The console on the demo's clip. It gets a copy of the demo's lab, so that the page may change that.
set -eo pipefail
cd "$(dirname "$0")/.."
folder=build/console
if [[ ! -d $folder/lab ]]; then
  mkdir -p "$folder/lab"
  cp demo/{left,right,workspace}.yaml "$folder/lab"
fi
exec nico-gaze console demo/left.mp4 --right demo/right.mp4 --lab "$folder/lab" --recordings "$folder/recordings" "$@"
