"""Between ROS's stamps and seconds."""

from builtin_interfaces.msg import Time
from std_msgs.msg import Header


class ExactSeconds(float):
    """Seconds that remember their stamp. A float cannot hold its nanoseconds, and subscribers match on them."""

    stamp: Time


def seconds(stamp: Time) -> float:
    value = ExactSeconds(stamp.sec + stamp.nanosec / 1e9)
    value.stamp = stamp
    return value


def stamp_of(value: float) -> Time:
    if isinstance(value, ExactSeconds):
        return value.stamp
    whole, nanoseconds = divmod(round(value * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def header(stamp: float, frame_id: str) -> Header:
    return Header(stamp=stamp_of(stamp), frame_id=frame_id)
