# Each target does its own set-up. The Python environment lives outside the checkout, under
# NICO_GAZE_ENVIRONMENTS, because CMake refuses one inside it.
SHELL := /bin/bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: build demo console browser test-build test accuracy benchmark

# Keeps the demo and the tests off the lab's network. Humble knows only its own variable, which our Fast DDS
# profile would undo, so the profile is chosen again afterwards.
ACTIVATE := source build/activate; unset PYTHONDONTWRITEBYTECODE; export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST; \
  if [[ $$ROS_DISTRO == humble ]]; then export ROS_LOCALHOST_ONLY=1; source build/activate; fi

# Freed images are used again, instead of being fetched from the system page by page.
KEEP_MEMORY := GLIBC_TUNABLES=glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=1073741824:glibc.malloc.top_pad=67108864

build:
	@scripts/build.sh

demo: build
	@$(ACTIVATE); scripts/demo.sh build/demo.mp4

console: build
	@source build/activate; scripts/console.sh

browser:
	@hash chromium 2>/dev/null || { echo "The console's tests need a browser. Install it, and try again:"; \
	  echo "    sudo apt install chromium"; exit 1; } >&2

test-build:
	@scripts/build.sh test

# mypy and the conversion of the object detector take minutes, so they use the time in which the ROS tests wait.
# Both keep their work beside the environment, where every checkout finds it.
test: browser test-build
	$(ACTIVATE); ruff check .; ruff format --check .; lint-imports --no-logo; nico-gaze models fetch --hands >/dev/null; \
	  export OMP_NUM_THREADS=1 $(KEEP_MEMORY); nice -n 19 mypy --cache-dir "$$VIRTUAL_ENV/mypy-cache" & types=$$!; \
	  nice -n 5 nico-gaze models fetch --objects >/dev/null & detector=$$!; \
	  pytest -n 2 --dist loadgroup --no-loadscope-reorder -m 'not accuracy'; wait $$detector; wait $$types

# The long tests on research data, which is not part of the project.
accuracy: test-build
	$(ACTIVATE); nico-gaze models fetch --objects >/dev/null; OMP_NUM_THREADS=1 pytest -n 2 --dist loadgroup -m accuracy

benchmark: build
	$(ACTIVATE); python benchmarks/pipeline_speed.py $(VIDEOS); python benchmarks/ros_speed.py; \
	  python benchmarks/command_speed.py; python benchmarks/console_speed.py
