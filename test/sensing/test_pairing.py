import math
import random
from types import SimpleNamespace

import pytest
from fixtures.messages import STAMP, disparity_image

from inconseg_ros.recordings.bag_messages import header
from inconseg_ros.sensing.faults import Cause
from inconseg_ros.sensing.pairing import MAX_HELD, NearestPairer

FRAME = 1 / 30
seeds = pytest.mark.parametrize("seed", [*range(20), 104, 246, 298])


def shot(kind, moment, seconds, arrives):
    """`moment` is the truth that the pairer must recover from the stamps."""
    stamp = STAMP + round(seconds * 1e9)
    return SimpleNamespace(kind=kind, moment=moment, arrives=arrives, header=header(stamp))


def steady(kind, moments, lag=0.0, offset=0.0, period=FRAME):
    return [shot(kind, n, n * period + offset, n * period + lag) for n in moments]


def rough(rng, kind, moments, period, lag, jitter, drops, loop=math.inf):
    shots, arrives = [], 0.0
    for n in moments:
        arrives = max(arrives + 1e-6, n * period + lag + rng.uniform(0, 0.03))
        if rng.random() >= drops:
            shots.append(shot(kind, n, (n % loop + rng.uniform(-jitter, jitter)) * period, arrives))
    return shots


def play(pairer, shots, finish=True):
    """Each colour image's moment, its partner's, and how long it was held."""
    shots, pairs = sorted(shots, key=lambda each: each.arrives), []
    for each in shots:
        add = pairer.add_colour if each.kind == "colour" else pairer.add_depth
        pairs += [(*pair, each.arrives) for pair in add(each, each.arrives)]
    if finish:
        pairs += [(*pair, shots[-1].arrives) for pair in pairer.poll(math.inf)]
    return [(c.moment, d and d.moment, now - c.arrives) for c, d, now in pairs]


def partners(pairs):
    return [(colour, depth) for colour, depth, _ in pairs]


def truth(colours, depths):
    present = {each.moment for each in depths}
    return [(each.moment, each.moment if each.moment in present else None) for each in colours]


def trial(seed, loop=math.inf, rates=((1, 1), (1, 2), (2, 1), (1, 3))):
    rng = random.Random(seed)
    period, jitter = rng.choice([1 / 60, FRAME, 1 / 15]), rng.choice([0, 0.02, 0.1])
    lags, drops = rng.choice([(0, 0), (0, 0.2), (0.2, 0)]), rng.choice([0, 0.1, 0.25])
    return [
        rough(rng, kind, range(0, 240, every), period, lag, jitter, drops, loop)
        for kind, every, lag in zip(("colour", "depth"), rng.choice(rates), lags, strict=True)
    ]


@seeds
@pytest.mark.parametrize("loop", [math.inf, 90], ids=["steady clock", "time jumps back"])
def test_every_image_gets_exactly_its_own_moments_depth(seed, loop):
    colours, depths = trial(seed, loop)
    pairer = NearestPairer(tolerance=0.0134)
    assert partners(play(pairer, colours + depths)) == truth(colours, depths)


@seeds
@pytest.mark.parametrize("loop", [math.inf, 90], ids=["steady clock", "time jumps back"])
def test_a_tolerance_of_many_frames_never_beats_the_right_partner(seed, loop):
    colours, depths = trial(seed, loop)
    found = dict(partners(play(NearestPairer(tolerance=0.2), colours + depths)))
    complete = [colour for colour, depth in truth(colours, depths) if depth is not None]
    assert [found[moment] for moment in complete] == complete


@pytest.mark.parametrize("lag", [-0.01, 0.01, 0.3])
def test_a_pair_leaves_the_instant_that_it_is_whole(lag):
    pairs = play(NearestPairer(), steady("colour", range(60)) + steady("depth", range(60), lag))
    assert [wait for _, _, wait in pairs] == pytest.approx([max(lag, 0)] * 60)


def test_free_running_sensors_pair_at_once_when_their_rate_is_known():
    shots = steady("colour", range(60)) + steady("depth", range(60), lag=-0.012, offset=-0.012)
    pairs = play(NearestPairer(), shots)
    assert partners(pairs) == [(n, n) for n in range(60)]
    assert {wait for _, _, wait in pairs[10:]} == {0}


def test_colour_goes_on_alone_when_depth_stops_and_pairs_again_when_it_returns():
    depths = steady("depth", [*range(30), *range(150, 180)], lag=0.01)
    pairs = play(NearestPairer(), steady("colour", range(180)) + depths)
    assert max(wait for _, _, wait in pairs[30:150]) < 0.3
    assert pairs[80:150] == [(n, None, 0) for n in range(80, 150)]
    assert partners(pairs[151:]) == [(n, n) for n in range(151, 180)]


def test_very_late_depth_is_learnt_and_waited_for():
    pairs = play(NearestPairer(), steady("colour", range(90)) + steady("depth", range(90), 0.8))
    assert partners(pairs[15:]) == [(n, n) for n in range(15, 90)]


def test_depth_at_a_thirtieth_of_the_rate_is_still_fused():
    colours, depths = steady("colour", range(200)), steady("depth", range(0, 200, 30), 0.1)
    assert partners(play(NearestPairer(), colours + depths)) == truth(colours, depths)


def test_a_pause_of_both_inputs_is_no_loss_of_depth():
    shots = steady("colour", range(4), period=9) + steady("depth", range(4), 0.05, period=9)
    assert partners(play(NearestPairer(), shots)) == [(n, n) for n in range(4)]


def test_one_wild_stamp_costs_only_its_own_and_the_next_pair():
    colours, depths = steady("colour", range(60)), steady("depth", range(60), 0.01)
    depths[20] = shot("depth", -1, 1e6, depths[20].arrives)
    expected = [(n, None if n in (20, 21) else n) for n in range(60)]
    assert partners(play(NearestPairer(), colours + depths)) == expected


def test_a_lone_image_leaves_on_a_poll():
    pairer, (colour,) = NearestPairer(), steady("colour", [0])
    assert (pairer.add_colour(colour, 0), pairer.waiting) == ([], True)
    assert (pairer.poll(0.6), pairer.waiting) == ([(colour, None)], False)


def test_a_flood_is_not_hoarded():
    flood = [shot("colour", n, n, 0) for n in range(500)]
    assert len(play(NearestPairer(), flood, finish=False)) == 500 - MAX_HELD


def test_disparity_is_preferred_while_it_arrives():
    pairer, disparity = NearestPairer(), disparity_image(STAMP)
    pairer.add_depth(disparity, 0)
    for seconds, expected in ((0, "disparity"), (5, "depth")):
        depth = shot("depth", 0, seconds, seconds)
        pairer.add_depth(depth, seconds)
        ((_, partner),) = pairer.add_colour(shot("colour", 0, seconds, seconds), seconds)
        assert partner is {"disparity": disparity, "depth": depth}[expected]


@pytest.mark.parametrize(
    ("depths", "cause", "words"),
    [
        ([], Cause.NO_DEPTH, "no disparity or depth"),
        (steady("depth", range(3), period=0.1), Cause.NO_DEPTH, "no disparity or depth"),
        (steady("depth", range(25), 0.002, 0.045, 0.1), Cause.STAMP_MISMATCH, "45 ms ahead of"),
        (steady("depth", range(25), 0.002, -7.0, 0.1), Cause.STAMP_MISMATCH, "7000 ms behind"),
        (steady("depth", range(13), 1.2, 0, 0.1), Cause.LATE_DEPTH, "1200 ms behind"),
    ],
    ids=["never", "stopped", "between frames", "another clock", "too late"],
)
def test_why_nothing_pairs_is_known_within_three_seconds(depths, cause, words):
    pairer = NearestPairer()
    play(pairer, steady("colour", range(25), period=0.1) + depths, finish=False)
    fault = pairer.fault(2.5)
    assert fault.cause == cause
    assert words in str(fault)


def test_half_rate_depth_is_no_fault():
    pairer = NearestPairer()
    play(pairer, steady("colour", range(90)) + steady("depth", range(0, 90, 2), 0.05), finish=False)
    assert pairer.fault(3.0) is None
