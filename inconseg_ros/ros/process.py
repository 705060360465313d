"""The node as a child process, and a view of its diagnostics."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from inconseg_ros.errors import InconsegError
from inconseg_ros.ros.client import PATIENCE, Client
from inconseg_ros.sensing.messages import Message

Value = TypeVar("Value")

NODE = ("-m", "inconseg_ros.ros.main")


class NodeProcess:
    """A context manager. The node gets a namespace of its own; `program` is Python's arguments."""

    def __init__(
        self,
        parameters: Mapping[str, object] | None = None,
        environment: Mapping[str, str] | None = None,
        remappings: Mapping[str, str] | None = None,
        program: Sequence[str] = NODE,
    ) -> None:
        self.namespace = f"/run_{uuid.uuid4().hex[:8]}"
        command = [sys.executable, *program, "--ros-args", "--disable-external-lib-logs"]
        for name, target in {"__ns": self.namespace, **(remappings or {})}.items():
            command += "-r", f"{name}:={target}"
        for name, value in (parameters or {}).items():
            command += "-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"  # JSON is YAML
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            command, env=os.environ | dict(environment or {}), stdout=self._log, stderr=self._log
        )

    def __enter__(self) -> "NodeProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._log.close()

    @property
    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def stop(self, number: int = signal.SIGINT) -> int:
        """The exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class NodeClient(Client):
    """A client in the node's namespace. `status` and `values` are the latest diagnostics."""

    def __init__(self, child: NodeProcess) -> None:
        super().__init__(child.namespace)
        self.child = child
        self.status: Message | None = None
        self.values: dict[str, str] = {}
        self.reported_latencies: list[float] = []  # each report's median, in milliseconds
        self.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", self._on_diagnostics)

    def __enter__(self) -> "NodeClient":
        return self

    def expect(self, what: str, condition: Callable[[], Value], seconds: float = PATIENCE) -> Value:
        """Like `wait`, but raises with the node's last words if it ends or the time runs out."""
        self.wait(lambda: condition() or self.child.process.poll() is not None, seconds)
        if not (value := condition()):
            last = (self.child.log.strip().splitlines() or ["it has said nothing"])[-1]
            raise InconsegError(f"the node gave no {what}: {last}")
        return value

    def expect_serving(self, *outputs: str, seconds: float = PATIENCE) -> None:
        """Until the node knows that these outputs are listened to, and hears our publishers."""
        self.expect("sign of life", lambda: self._is_serving(outputs), seconds)

    def _is_serving(self, outputs: Sequence[str]) -> bool:
        return (
            "subscribed" in self.values
            and set(outputs) <= set(self.values["subscribed"].split())
            and all(publisher.get_subscription_count() for publisher in self.publishers)
        )

    def _on_diagnostics(self, message: Message) -> None:
        for status in message.status:
            if status.hardware_id.startswith(f"{self.child.namespace}/"):
                self.status = status
                self.values = {pair.key: pair.value for pair in status.values}
                if latency := self.values.get("median latency (ms)"):
                    self.reported_latencies.append(float(latency))
