"""Why colour images find no partner."""

from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.stream import Stream


def explain_unpaired(
    colour: Stream, depth: Stream, tolerance: float, max_wait: float, overdue: bool
) -> InputFault:
    """`overdue` says that the latest depth's colour image had been given up on when it came."""
    if not depth.recent or colour.recent[-1].time - depth.recent[-1].time > max_wait:
        return InputFault(
            Cause.NO_DEPTH,
            "no disparity or depth arrives, so masks come from colour alone; "
            "check the driver and the topic's name",
        )
    # The last but one, since the colour image that goes with the last may be on its way.
    probe = depth.recent[max(len(depth.recent) - 2, 0)]
    beside = min(colour.recent, key=lambda arrival: abs(arrival.time - probe.time))
    miss = (probe.stamp - beside.stamp) / 1e6
    side = "ahead of" if miss > 0 else "behind"
    offset = f"depth's stamps are {abs(miss):.0f} ms {side} the colour's"
    if overdue:
        return InputFault(
            Cause.LATE_DEPTH,
            f"{offset}, so they never match within the wait of {max_wait:g} s; "
            "speed up the matcher, or stamp both by one clock",
        )
    return InputFault(
        Cause.STAMP_MISMATCH,
        f"{offset}; synchronise them in the driver, or raise sync_tolerance from {tolerance:g} s",
    )
