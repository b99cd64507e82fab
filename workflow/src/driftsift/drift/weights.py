"""How the detector shares alpha among its tests.

A test's p-value is divided by its weight before the most extreme test is taken. Weights decide
only which changes are seen soonest: any fixed values keep the false-alarm guarantee. They were
chosen on the odd-numbered tables of the detector benchmark, and the even-numbered ones are held
out (docs/benchmark.md).
"""

from typing import NamedTuple


class Sided(NamedTuple):
    """The weights of a rise and of a fall in a test's mean score."""

    rise: float
    fall: float


# Tests of how columns relate. For each column, those that apply weigh at most 1 together.
DEPENDENCE = Sided(0.42, 0.006)  # Faults nearly always make a value more surprising, not less.
DEPENDENCE_IN_MANY_ROWS = Sided(0.24, 0.08)  # Many rows can also show imputed values, by a fall.
RESIDUAL = Sided(0.07, 0.07)  # A shift stands out more against what the other columns predict.
SWAP = Sided(0.16, 0.0)  # It is mirrored when the new table is the larger one.
CORRELATION = Sided(0.025, 0.025)  # Only a large new table bends the pooled model and needs this.
LINEAR_MISFIT = Sided(0.03, 0.03)  # Slight noise spoils an exact formula.
LOCAL_MISFIT = Sided(0.0, 0.04)  # Imputed values lie too close to their neighbours'.

# For each column, that rows of some kind became commoner. These tests have no tail bounds, so they
# are outside that sum. They overlap, and use far less alpha than their weight.
POPULATION = Sided(1.8, 0.0)

# A test of a relation keeps its whole weight if a fault would give it this much evidence. With
# less it keeps that share of it, but no less than the second figure.
USEFUL_EVIDENCE = 2.0
LEAST_USEFULNESS = 0.2

# Tests of one column alone. The tests that suit a column share its weight in these proportions.
LOCATION = 0.8
SHIFT = 0.45  # for each direction, of a number with many values
SPREAD = 0.6
THRESHOLD = 0.06  # Each of five quantiles has this, for the share of values beyond it.
TIES = 0.3
COMMONEST_VALUE = 0.1  # of a number with many values
PILES = 0.8  # instead, for all the values together that are far commoner than the rest
EACH_VALUE = 0.5  # for all the values together of a number with few
EACH_LEVEL = 1.5  # for all the levels together of a category
MISSING = 0.6

# In the permutation test those shares are multiplied by these, by what the test is sensitive to.
# A test of one share has a short tail, and would otherwise use far less alpha than its weight.
OWN_DISTRIBUTION = {
    "location": 0.75,
    "spread": 0.55,
    "shape": 2.5,
    "extremes": 4.0,
    "shares": 1.2,
    "missing": 0.5,
}

# Alpha is split five ways. Three families of tail bounds and the exact tests of gaps take this
# share each, since they reach below the permutations' floor. The permutation test takes the rest.
BOUND_SHARE = 0.01
PERMUTATION_SHARE = 1 - 4 * BOUND_SHARE

# With units, a bound has the tail of a t distribution with this many degrees of freedom, plus
# one for each unit of the smaller table: real days and customers have heavy tails. It was chosen
# on the tuning tables of the real-row protocols (docs/detector.md).
UNIT_TAIL_FREEDOM = 9
GAP_TAIL_FREEDOM = 40  # Added for missing values: an outage like none before is a fault.

SCAN_OWN_SHARE = 0.7  # Of alpha in a scan, for the columns alone. Relations get the rest.
BREAKAGE_SHARE = 0.2  # Of alpha, for far outliers and frozen columns.

# After the first alarm, which none of these can raise. All are natural logarithms of likelihood
# ratios, but for the two shares.
LEAST_SWAP_GAIN = 4.0  # A swap is not proposed for less.
SURE_EVIDENCE = 25.0  # Beyond this a rank test is a poor guide, so a swap need match only a third.
FITTING_COST = 3.0  # It is charged to a change whose kind and size were chosen to fit.
BLOCK_MEMBER_COST = 3.0  # It is charged for each further column in a block.
ALARMING = 5.5  # About this much evidence raises an alarm.
NEARLY_SUSPECT = 2.5  # A column that falls this far short of an alarm may still be the culprit.
TIE = 0.5  # Explanations this close are all named.
REFITTED_SHARE = 0.5  # A refitted relation counts half, so that a simpler explanation wins.
SECOND_LOOK = 0.3  # Of alpha, for a further relation while one fault could explain all so far.
FURTHER_LOOK = 4.0  # Times alpha, for a column's own tests, once others changed faintly.
