"""What an array holds. The names are for the reader; to the type checker they are all the same."""

from typing import Any, TypeAlias

import numpy as np

Numbers: TypeAlias = np.ndarray[Any, Any]  # whatever none of the others describes
Image: TypeAlias = Numbers  # rows by columns, and BGR unless it says so
Vector: TypeAlias = Numbers  # one point or direction in space
Vectors: TypeAlias = Numbers  # any number of them, with x, y and z last
Pixels: TypeAlias = Numbers  # one or more places in an image, with column and row last
Angles: TypeAlias = Numbers  # radians; a pair is yaw and pitch
RotationMatrix: TypeAlias = Numbers  # its columns are a frame's axes in its parent
Matrix: TypeAlias = Numbers  # any other, such as a covariance
