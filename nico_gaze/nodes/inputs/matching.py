"""A subscription that fits itself to whoever publishes."""

from collections.abc import Callable, Mapping
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from nico_gaze.nodes.base import GazeNode


class MatchingSubscription:
    """Follows the publishers' message type and reliability. It keeps only the newest message, unless
    `depths` says how many of a type to keep. `callback` gets all that are waiting, the oldest first.

    Best effort alone would hear everyone, but it loses most large images from a reliable publisher
    that has no shared-memory profile.
    """

    def __init__(
        self,
        node: GazeNode,
        topic: str,
        types: Mapping[str, type],
        callback: Callable[[list[Any]], None],
        latched: bool = False,
        depths: Mapping[type, int] | None = None,
    ) -> None:
        self._node, self._types, self._callback, self._latched = node, types, callback, latched
        self._depths = depths or {}
        self._on_message = node.in_frame(self._take_all)
        self._name, self.topic = topic, node.resolve_topic_name(topic)
        self._subscription: Any = None
        self._fit: tuple[str, type, bool, bool] | None = None
        self.publishers = 0

    @property
    def reliable(self) -> bool:
        return self._fit is None or self._fit[2]

    def refresh(self) -> None:
        for name, topic in ((self._name, self.topic), (f"{self.topic}/compressed",) * 2):
            found = [info for info in self._node.get_publishers_info_by_topic(topic) if info.topic_type in self._types]
            if found:
                reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in found)
                durable = all(info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for info in found)
                fit = name, self._types[found[0].topic_type], reliable, durable and self._latched
                break
        else:
            # Some bridges publish only once somebody subscribes.
            fit = self._name, next(iter(self._types.values())), True, False
        self.publishers = len(found)
        if fit != self._fit:
            self.close()
            self._fit = name, kind, reliable, durable = fit
            qos = QoSProfile(
                depth=self._depths.get(kind, 1),
                reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if durable else DurabilityPolicy.VOLATILE,
            )
            # rclpy would warn of a publisher that does not fit, although the next refresh follows it.
            quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
            self._subscription = self._node.create_subscription(
                kind, name, self._on_message, qos, callback_group=self._node.frame_group, event_callbacks=quiet
            )

    def _take_all(self, first: Any) -> None:
        """An executor takes one message a cycle, so a queue would grow behind a slow callback."""
        messages, subscription = [first], self._subscription
        if subscription is not None and (depth := subscription.qos_profile.depth) > 1:
            with subscription.handle:
                while len(messages) <= depth and (
                    taken := subscription.handle.take_message(subscription.msg_type, False)
                ):
                    messages.append(taken[0])
        self._callback(messages)

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._fit = None
