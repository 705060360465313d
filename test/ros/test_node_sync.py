from importlib.util import find_spec

import pytest
from fixtures.messages import DRIVERS, PLAIN
from fixtures.rig import PATIENCE, node_process, running
from fixtures.rule_model import rule_mask
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(("policy", "skew"), [("exact", 0), ("approximate", 5_000_000)])
def test_message_filters_pairs_and_masks_outlive_depth(policy, skew):
    pytest.importorskip("message_filters")

    def frame(stamp):
        return DRIVERS["multisense_left"].depth(stamp + skew), PLAIN.colour(stamp)

    with running("mask", parameters={"sync": policy}) as rig:
        assert_array_equal(rig.mask_of(frame), rule_mask())
        rig.diagnosed("no depth", lambda s: [PLAIN.colour(s)])
        assert_array_equal(rig.mask_of(lambda s: [PLAIN.colour(s)]), rule_mask(depth=None))
        rig.stamp -= 100 * 10**9
        assert_array_equal(rig.mask_of(frame), rule_mask())
        rig.diagnosed("stamps never match", lambda s: (PLAIN.depth(s + 10**10), PLAIN.colour(s)))


@pytest.mark.skipif(find_spec("message_filters") is not None, reason="message_filters is installed")
def test_without_message_filters_its_policies_are_refused():
    with node_process({"sync": "exact"}) as child:
        assert child.process.wait(PATIENCE) == 2
        assert "needs message_filters" in child.log
