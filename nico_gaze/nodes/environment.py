"""Settings that let large images cross between processes at full rate. Run it to print them for a shell.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# Keeps freed frames in the heap, so that each new one does not fault its pages in again.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "536870912"}
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # up to Jazzy; from Kilted
OUR_PROFILES = "nico_gaze/config/fastdds/*.xml"  # the build makes one for each size, named by its megabytes
SHARED_MEMORY = "/dev/shm"


class Need(NamedTuple):
    """Fast DDS takes a process's whole segment of shared memory at its start, and uses it only for sending."""

    megabytes: int
    share: float  # of the free room, at the most


STAGE = Need(24, 0.08)  # sends small messages, and pictures for rviz
CAMERA = Need(64, 0.4)  # a few 4K images
TWO_CAMERAS = Need(128, 0.4)
SHELL = Need(64, 0.26)  # may start a camera's driver, but also many small tools


def _profile(share_folder: Path, need: Need) -> Path:
    profiles = {int(path.stem): path for path in (share_folder / "config/fastdds").glob("*.xml")}
    room = shutil.disk_usage(SHARED_MEMORY).free / 2**20
    fitting = [size for size in profiles if size <= min(need.megabytes, need.share * room)]
    return profiles[max(fitting, default=min(profiles))]


def tuned(environment: Mapping[str, str], share_folder: Path, need: Need) -> dict[str, str]:
    """`environment` with our settings. Whatever the user has set stays; our own earlier choice does not."""
    settings = ALLOCATOR | {
        name: value
        for name, value in environment.items()
        if not (name in PROFILE_VARIABLES and (not value or Path(value).match(OUR_PROFILES)))
    }
    own_transports = any(map(settings.get, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")))
    own_profile = own_transports or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    # On Humble, the profile's UDP transport would undo ROS_LOCALHOST_ONLY.
    if not own_profile and settings.get("ROS_LOCALHOST_ONLY") != "1":
        settings |= dict.fromkeys(PROFILE_VARIABLES, str(_profile(share_folder, need)))
    return settings


if __name__ == "__main__":
    wanted = tuned(os.environ, Path(sys.argv[1]), SHELL)
    for variable in (*ALLOCATOR, *PROFILE_VARIABLES):
        print(f"export {variable}={shlex.quote(wanted[variable])}" if variable in wanted else f"unset {variable}")
