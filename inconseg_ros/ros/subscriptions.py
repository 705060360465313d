"""Subscriptions that follow their publishers' QoS, read without an executor.

rclpy's executor rebuilds a wait set of every service and timer twice for each message, which
costs as much as receiving the images. These are waited on as `rclpy.wait_for_message` does.
"""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from inconseg_ros.ros.qos import AUTO, declare_qos
from inconseg_ros.sensing.messages import NANOSECONDS, Message

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks


class _HiddenFromExecutor(ReentrantCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Input:
    """One topic. It is subscribed from `match` until `close`."""

    def __init__(self, node: Node, kind: Any, topic: str, may_be_latched: bool = False) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.publishers = 0
        self.subscription: Any = None
        self._node, self._kind = node, kind
        durability = AUTO if may_be_latched else "volatile"
        self._choice = declare_qos(node, self.topic, "subscription", AUTO, durability)
        self._profile: QoSProfile | None = None
        self._offers: list[tuple[object, object]] | None = None

    @property
    def is_best_effort(self) -> bool:
        profile = self._profile
        return profile is not None and profile.reliability == ReliabilityPolicy.BEST_EFFORT

    def match(self) -> None:
        """Subscribe, or subscribe anew if the publishers now call for another QoS."""
        offered = [each.qos_profile for each in self._node.get_publishers_info_by_topic(self.topic)]
        offers: list[tuple[object, object]] = [(q.reliability, q.durability) for q in offered]
        if offers == self._offers:
            return
        profile = self._choice.profile(offered)
        if self._profile is None or profile != self._profile:
            self.close()
            self.subscription = self._node.create_subscription(
                self._kind,
                self.topic,
                lambda message: None,
                profile,
                callback_group=_HiddenFromExecutor(),
                event_callbacks=SubscriptionEventCallbacks(
                    message_lost=lambda event: None, use_default_callbacks=False
                ),
            )
        self.publishers, self._offers, self._profile = len(offered), offers, profile

    def close(self) -> None:
        if self.subscription is not None:
            self._node.destroy_subscription(self.subscription)
        self.publishers, self.subscription, self._offers, self._profile = 0, None, None, None


class Receiver:
    """Waits on several inputs at once. One thread uses both it and them."""

    def __init__(
        self,
        node: Node,
        inputs: Sequence[Input],
        on_message: Callable[[Input, Message], None],
        on_loss: Callable[[Input, int], None],
    ) -> None:
        self._inputs, self._on_message, self._on_loss = inputs, on_message, on_loss
        count = len(inputs)
        self._wait_set = rclpy_implementation.WaitSet(count, 0, 0, 0, 0, count, node.context.handle)

    def receive(self, timeout: float) -> None:
        """Hand over one message from each input that has any, in the order of the inputs."""
        wait_set = self._wait_set
        subscribed = [each for each in self._inputs if each.subscription is not None]
        wait_set.clear_entities()
        for each in subscribed:
            wait_set.add_subscription(each.subscription.handle)
            each.subscription.event_handlers[0].add_to_wait_set(wait_set)
        wait_set.wait(int(timeout * NANOSECONDS))
        ready = wait_set.get_ready_entities("subscription")
        for each in subscribed:
            subscription, losses = each.subscription, each.subscription.event_handlers[0]
            if losses.is_ready(wait_set) and (loss := losses.take_data()):
                self._on_loss(each, loss.total_count_change)
            if subscription.handle.pointer in ready and (
                taken := subscription.handle.take_message(subscription.msg_type, False)
            ):
                self._on_message(each, taken[0])
