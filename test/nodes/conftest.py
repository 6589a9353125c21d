import os

import pytest
import rclpy
from ament_index_python import get_package_share_path
from ros_graph import Graph

from nico_gaze.nodes.environment import SHELL, tuned

# As build/activate does, which `colcon test` has not sourced.
os.environ.update(tuned(os.environ, get_package_share_path("nico_gaze"), SHELL))


@pytest.fixture
def graph(tmp_path):
    rclpy.init()
    graph = Graph(tmp_path)
    yield graph
    try:
        graph.close()
    finally:
        rclpy.shutdown()
