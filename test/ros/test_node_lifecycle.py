import re
import shutil
import signal

import psutil
import pytest
from fixtures.messages import COLOUR, PLAIN, colour_image
from fixtures.rig import ERROR, PATIENCE, SABOTAGED, node_process, plain, running
from fixtures.rule_model import rule_mask, rule_model
from numpy.testing import assert_array_equal

from inconseg_ros.runtime.model import SEGMENTER

lifecycle = pytest.importorskip("lifecycle_msgs.srv")
interfaces = pytest.importorskip("rcl_interfaces.srv")
Parameter = pytest.importorskip("rclpy.parameter").Parameter

CONFIGURE, CLEANUP, ACTIVATE, DEACTIVATE, SHUTDOWN_WHILE_ACTIVE = 1, 2, 3, 4, 7


def change(rig, transition):
    request = lifecycle.ChangeState.Request()
    request.transition.id = transition
    return rig.call("change_state", request).success


def state(rig):
    return rig.call("get_state", lifecycle.GetState.Request()).current_state.label


def set_parameter(rig, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    request = interfaces.SetParameters.Request(parameters=parameters)
    return rig.call("set_parameters", request).results[0]


def test_transitions_repeat_without_a_leak():
    with running(parameters={"autostart": False}) as rig:
        assert state(rig) == "unconfigured"
        rig.diagnosed("not active", lambda stamp: ())
        process, usage = psutil.Process(rig.child.process.pid), []
        for cycle in range(8):
            assert change(rig, CONFIGURE)
            assert change(rig, ACTIVATE)
            if cycle == 0:
                rig.watch("mask")
            rig.received.clear()
            rig.send_until(plain, lambda: rig.received["mask"])
            assert change(rig, DEACTIVATE)
            assert change(rig, CLEANUP)
            usage.append((process.num_threads(), process.num_fds(), process.memory_info().rss))
        assert usage[-1] == pytest.approx(usage[2], rel=0.05, abs=1)
        rig.expect("end of its topics", lambda: not rig.node.count_publishers("inconseg/mask"))
        rig.expect("end of its inputs", lambda: not rig.node.count_subscribers("image"))


def test_wrong_requests_are_refused_and_the_node_can_be_mended():
    with running(parameters={"autostart": False, "model": "absent"}) as rig:
        assert not change(rig, ACTIVATE)
        assert not change(rig, CONFIGURE)
        assert rig.diagnosed("absent is not a model", lambda stamp: ()).level == ERROR
        assert "'nearest'" in set_parameter(rig, "sync", "soonest").reason
        assert set_parameter(rig, "model", str(rule_model())).successful
        assert change(rig, CONFIGURE)
        assert change(rig, ACTIVATE)
        assert "clean it up" in set_parameter(rig, "max_range", 5.0).reason
        rig.watch("mask")
        assert_array_equal(rig.mask_of(), rule_mask())
        assert change(rig, SHUTDOWN_WHILE_ACTIVE)
        assert state(rig) == "finalized"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_a_signal_in_mid_inference_exits_cleanly(number):
    with running("mask", program=SABOTAGED) as rig:
        rig.send_frame(lambda s: (PLAIN.depth(s), colour_image("rgb8", s, COLOUR | 255)))
        rig.expect("slow frame", lambda: "inference began" in rig.child.log)
        rig.child.process.send_signal(number)
        assert rig.child.stop(number) == 0


def refusal(parameters, **options):
    with node_process(parameters, **options) as child:
        assert child.process.wait(PATIENCE) == 2
        (line,) = child.log.splitlines()
        return line


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"model": "/no/such/model"}, "/no/such/model is not a model"),
        ({"backend": "cuda"}, "backend: Input should be 'auto'"),
        ({"max_range": -1}, "max_range: Input should be greater"),
        ({"ignore_mask": "/no/such.png"}, "/no/such.png"),
        ({"qos_overrides./camera.subscription.reliability": "keen"}, "best_effort, not 'keen'"),
    ],
    ids=lambda each: next(iter(each)) if isinstance(each, dict) else "",
)
def test_a_bad_setting_fails_at_the_start_with_one_line(parameters, words):
    assert words in refusal(parameters, remappings={"image": "/camera"})


def test_a_damaged_model_fails_at_the_start_with_one_line(tmp_path):
    model = shutil.copytree(rule_model(), tmp_path / "model")
    (model / f"{SEGMENTER}.onnx").write_bytes(b"cut short")
    assert "is damaged" in refusal({"model": str(model)})


def test_two_nodes_in_two_namespaces_keep_apart():
    with running("mask") as front, running("mask") as rear:
        assert_array_equal(front.mask_of(), rule_mask())
        assert_array_equal(rear.mask_of(lambda s: [PLAIN.colour(s)]), rule_mask(depth=None))
        assert front.status.name != rear.status.name


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_the_node_opens_no_connection_besides_dds(tmp_path):
    trace = tmp_path / "trace"
    strace = ["strace", "-Df", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", str(trace)]
    node = "[sys.executable, '-m', 'inconseg_ros.ros.main', *sys.argv[1:]]"
    traced = ("-c", f"import os, sys; os.execvp('strace', {strace} + {node})")
    with running("mask", "overlay", parameters={"model": ""}, program=traced) as rig:
        rig.mask_of()
    calls = trace.read_text()
    assert re.search(r"socket\(AF_INET, SOCK_DGRAM", calls)
    assert not re.search(r"socket\(AF_INET6?, SOCK_STREAM|htons\(53\)", calls)
