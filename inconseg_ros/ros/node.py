"""The lifecycle node: configuring loads the model, activating starts the two threads."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.ros.diagnostics import Diagnostics
from inconseg_ros.ros.filter_pairer import FilterPairer
from inconseg_ros.ros.health import Fault, Health, Report
from inconseg_ros.ros.intake import Intake, declare_inputs
from inconseg_ros.ros.outputs import Outputs
from inconseg_ros.ros.parameters import Settings, declare_settings, read_settings, validate
from inconseg_ros.ros.worker import NO_CAMERA_INFO, Worker
from inconseg_ros.runtime.perception import Perceiver
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.decoder import FrameDecoder
from inconseg_ros.sensing.pairing import NearestPairer

SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class SegmentNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("inconseg")
        declare_settings(self)
        self._inputs = declare_inputs(self)
        self._outputs = Outputs(self)
        self._health = Health(self.get_logger())
        self._decoder = FrameDecoder()
        self._perceiver: Perceiver | None = None
        self._threads: tuple[Intake, Worker] | None = None
        self._failure: str | None = None
        self._diagnostics = Diagnostics(self, self._report)
        self.add_on_set_parameters_callback(self._check_change)
        change_state = next(each for each in self.services if each.srv_type is ChangeState)
        change_state.callback = _refusing_invalid_transitions(change_state.callback)

    def autostart(self) -> bool:
        """Whether the node may go on. If not, the log has one line that says why."""
        if not read_settings(self).autostart:
            return True
        return self.trigger_configure() == SUCCESS and self.trigger_activate() == SUCCESS

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._load)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._start)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._stop)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.release)

    on_shutdown = on_cleanup

    def release(self) -> None:
        self._stop()
        self._outputs.close()
        self._perceiver = None
        gc.collect()  # frees the model's memory now

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy would swallow the exception without a word."""
        try:
            step()
        except Exception as error:
            is_ours = isinstance(error, InconsegError)
            self._failure = str(error) if is_ours else f"{type(error).__name__}: {one_line(error)}"
            self.get_logger().error(self._failure)
            return FAILURE
        self._failure = None
        return SUCCESS

    def _load(self) -> None:
        settings = read_settings(self)
        _make_pairer(settings)  # fails sooner than a model loads
        segmenter = Segmenter.load(
            settings.model or None, settings.backend, settings.precision, settings.threads
        )
        body = Path(settings.ignore_mask).expanduser() if settings.ignore_mask else None
        self._perceiver = Perceiver(segmenter, settings.max_range, body)
        self._decoder = FrameDecoder(settings.overrides)
        backend = segmenter.backend
        backend.claim_cores()
        self.get_logger().info(
            f"{segmenter.model.name} on {backend.name}, {backend.precision}, {backend.device}"
        )
        for warning in segmenter.warnings:
            self.get_logger().warning(warning)
        self._outputs.open(segmenter.labels, segmenter.detects)

    def _start(self) -> None:
        assert self._perceiver is not None
        pairer, decoder, health = _make_pairer(read_settings(self)), self._decoder, self._health
        gc.freeze()  # or a full collection walks every imported module in mid-frame
        worker = Worker(decoder, self._perceiver, self._outputs, health)
        self._threads = Intake(self, self._inputs, pairer, decoder, health, worker.offer), worker

    def _stop(self) -> None:
        for thread in self._threads or ():
            thread.stop()
        self._threads = None
        gc.unfreeze()

    def _report(self) -> Report:
        if self._threads:
            self._threads[1].check_progress()
        faults, values = self._health.report()
        if not self._threads:
            advice = self._failure or "bring it up with `ros2 lifecycle set`, or set autostart"
            faults = [Fault(f"not active: {advice}", is_error=self._failure is not None)]
        if self._perceiver:
            segmenter, backend = self._perceiver.segmenter, self._perceiver.segmenter.backend
            faults += [Fault(f"back end: {each}") for each in segmenter.warnings]
            calibrated = self._decoder.camera_info is not None
            values |= {
                "model": segmenter.model.name,
                "backend": backend.name,
                "precision": backend.precision,
                "device": backend.device,
                "calibration": "received" if calibrated else f"missing: {NO_CAMERA_INFO}",
                "subscribed": " ".join(self._outputs.subscribed()),
            }
        return Report(faults, values)

    def _check_change(self, parameters: list[Parameter]) -> SetParametersResult:
        """Settings are read on configuring: a later change would be accepted and do nothing."""
        changes = {p.name: p.value for p in parameters if p.name in Settings.model_fields}
        if changes and self._perceiver is not None:
            reason = "the node is configured: deactivate it and clean it up first"
            return SetParametersResult(successful=False, reason=reason)
        try:
            validate(changes)
        except InconsegError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _make_pairer(settings: Settings) -> NearestPairer | FilterPairer:
    if settings.sync == "nearest":
        return NearestPairer(settings.sync_tolerance)
    return FilterPairer(settings.sync, settings.sync_tolerance)


def _refusing_invalid_transitions(serve: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """rclpy lets such a request, like `activate` while active, end the process."""

    def guarded(request: Any, response: Any) -> Any:
        try:
            return serve(request, response)
        except rclpy_implementation.RCLError:
            response.success = False
            return response

    return guarded
