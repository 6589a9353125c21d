"""Installs the part that needs no ROS. `colcon build` uses CMakeLists.txt instead."""

from setuptools import find_packages, setup

setup(
    packages=find_packages(include=["nico_gaze*"], exclude=["nico_gaze.nodes*"]),
    package_data={"nico_gaze": ["weights/*", "weights/*/*", "analysis/*.html", "console/page/*"]},
)
