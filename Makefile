# Each target does its own set-up. The Python environment lives outside the checkout, under
# NICO_GAZE_ENVIRONMENTS, because CMake refuses one inside it.
SHELL := /bin/bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: build demo test benchmark

# Keeps the demo and the tests off the lab's network. Humble knows only its own variable, which our Fast DDS
# profile would undo, so the profile is chosen again afterwards.
ACTIVATE := source build/activate; unset PYTHONDONTWRITEBYTECODE; export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST; \
  if [[ $$ROS_DISTRO == humble ]]; then export ROS_LOCALHOST_ONLY=1; source build/activate; fi

build:
	@scripts/build.sh

demo: build
	@$(ACTIVATE); scripts/demo.sh build/demo.mp4

# mypy takes minutes over NumPy's overloads, so it uses the time in which the ROS tests wait.
test:
	@scripts/build.sh test
	$(ACTIVATE); ruff check .; ruff format --check .; lint-imports --no-logo; \
	  nice -n 19 mypy & types=$$!; \
	  nico-gaze models fetch --objects >/dev/null; OMP_NUM_THREADS=1 pytest -n 2 --dist loadgroup; wait $$types

benchmark: build
	$(ACTIVATE); python benchmarks/pipeline_speed.py $(VIDEOS); python benchmarks/ros_speed.py; \
	  python benchmarks/command_speed.py
