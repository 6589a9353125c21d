#!/usr/bin/env bash
# Checks for what build.sh cannot install itself. Takes the ROS distribution, or "pypi", and the Python to use.
ros=$1 python=$2

if [[ $ros == pypi && $(uname -sm) != "Linux x86_64" ]]; then
  echo "No ROS is sourced, and the builds of ROS on PyPI are for x86-64 Linux only, not $(uname -sm)." >&2
  echo "Install ROS 2, run 'source /opt/ros/jazzy/setup.bash', and try again." >&2
  exit 1
fi

newest=$(<"${0%/*}/../.python-version")
if "$python" -c "import sys; sys.exit(sys.version_info[:2] <= (${newest/./, }))" 2>/dev/null; then
  echo "$("$python" -V) is too new: rclpy, LiteRT and ONNX Runtime have no builds for it yet." >&2
  echo "Install Python $newest, as with 'uv python install $newest', and try again." >&2
  exit 1
fi

missing=()
needs() { # an apt package, and a command that succeeds once it is there
  "${@:2}" &>/dev/null || missing+=("$1")
}
needs build-essential hash cc c++ make
needs cmake hash cmake
needs python3-venv "$python" -c 'import ensurepip, venv'
needs python3-dev "$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
if [[ $ros != pypi ]]; then
  needs python3-colcon-common-extensions "$python" -c 'import colcon_bash, colcon_cmake, colcon_ros'
fi

if ((${#missing[@]})); then
  echo "The build needs system packages that are missing. Install them, and try again:" >&2
  echo "    sudo apt install ${missing[*]}" >&2
  exit 1
fi
