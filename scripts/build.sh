#!/usr/bin/env bash
# Makes a Python environment, builds the package with colcon, and writes build/activate.
# `build.sh test` also installs what the tests need. PYTHON chooses the interpreter.
set -eo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
groups=(runtime)

# build/activate sets ROS_DISTRO too, so it marks the community builds as ours.
if [[ -n ${ROS_DISTRO:-} && -z ${NICO_GAZE_PYPI_ROS:-} ]]; then
  ros=$ROS_DISTRO
  python=${PYTHON:-/usr/bin/python3}
  venv_options=(--system-site-packages)
else
  ros=pypi
  python=${PYTHON:-$(command -v "python$(<.python-version)" || echo python3)}
  groups+=(ros)
  cmake_options=(-DJOIN_MESSAGES=ON)
fi
scripts/check_system.sh "$ros" "$python"
name=$ros-$("$python" -c 'import platform; print(platform.python_version())')-$(cksum <requirements/lock.txt | cut -d' ' -f1)
environment=${NICO_GAZE_ENVIRONMENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/nico_gaze/environments}/$name

[[ -x $environment/bin/pip ]] || "$python" -m venv "${venv_options[@]}" "$environment"
install() { # groups of requirements
  local group missing=() files=()
  for group; do
    [[ -e $environment/installed-$group ]] || missing+=("$group") files+=(-r "requirements/$group.txt")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the requirements (${missing[*]}) into $environment"
  "$environment/bin/python" scripts/install.py "$compile" -c requirements/lock.txt "${files[@]}"
  for group in "${missing[@]}"; do
    if [[ $group == ros ]]; then
      # The wheels name Python paths of the machine that built them.
      find "$environment/share" -name '*_pyExport.cmake' -exec sed -i -E 's#/opt/python/[^";]*;?##g' {} +
    elif [[ $group == test ]]; then
      # With their dependencies, they would each overwrite our OpenCV.
      "$environment/bin/python" scripts/install.py --no-compile --no-deps retina-face==0.0.19 sixdrepnet==0.1.6
    fi
    touch "$environment/installed-$group"
  done
}
# Compiling all of torch and Blender would take longer than the tests that use them.
if (($#)); then compile=--no-compile; else compile=--compile; fi
install "${groups[@]}"
# colcon needs none of the further groups, so they arrive while it builds.
install "$@" &
further=$!

build=$checkout/build/$name
mkdir -p "$build"
touch build/COLCON_IGNORE
{
  if [[ $ros == pypi ]]; then
    printf 'export AMENT_PREFIX_PATH=%q${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}\n' "$environment"
    printf 'export CMAKE_PREFIX_PATH=%q${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}\n' "$environment"
    echo 'export NICO_GAZE_PYPI_ROS=1 ROS_DISTRO=jazzy ROS_VERSION=2 ROS_PYTHON_VERSION=3'
  else
    printf '[ -n "${ROS_DISTRO:-}" ] || source %q\n' "${AMENT_PREFIX_PATH##*:}/setup.bash"
  fi
  printf 'source %q\n' "$environment/bin/activate"
} >"$build/activate"

source "$build/activate"
echo "Building nico_gaze"
# Left alone, colcon runs one job at a time on a busy computer, and its generators compile their Python at every start.
export MAKEFLAGS="-j$(nproc) ${MAKEFLAGS:-}"
unset PYTHONDONTWRITEBYTECODE
python -m colcon --log-base "$build/log" build --paths . --build-base "$build/build" --install-base "$build/install" \
  --event-handlers console_direct+ \
  --cmake-args --no-warn-unused-cli -Wno-dev "${cmake_options[@]}" \
  "-DPython3_EXECUTABLE=$environment/bin/python" >"$build/build.log" 2>&1 ||
  { cat "$build/build.log"; wait; exit 1; }
wait $further
python -m compileall -q "$build/install"
{
  cat "$build/activate"
  printf 'source %q\n' "$build/install/local_setup.bash"
  printf 'eval "$(python -m nico_gaze.nodes.environment %q)"\n' "$build/install/nico_gaze/share/nico_gaze"
} >build/activate
