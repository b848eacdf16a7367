"""A study's input cells, each with its range and its prompt. For text, `high` is the most characters."""

from dataclasses import replace

from fourslices.formula.inputs import Input

MAX_TRIALS = 1_000_000_000

TITLE = Input("title", "Title", "Type a title for the study.", "text", "Comparing two proportions", high=150)
SOURCE = Input(
    "source", "Source of the counts it was built with", "Say where the counts came from.", "text", "", high=1000
)
SOURCE_COUNTS = Input("source_counts", "The counts that it gave", "", "text", "", fixed=True)
OUTCOME = Input(
    "outcome", "What is counted", "A plural, such as deaths or sales. Empty means successes.", "text", "", high=40
)
LOWER_IS_BETTER = Input(
    "lower_is_better",
    "Is a lower rate better?",
    "Choose yes if what is counted is bad, such as deaths.",
    "text",
    False,
    choices=("yes", "no"),
    subject="Lower is better",
)
LEVEL = Input(
    "level",
    "Level of the interval",
    "How sure the interval should be. Type it with its sign, such as 95%.",
    "level",
    0.9,
    low=0.01,
    open_low=True,
    open_high=True,
    subject="The level",
    advice="Type it with its sign, such as 90% or 95%.",
)
THRESHOLD = Input(
    "threshold",
    "Threshold for the difference",
    "A difference to compare with: 0.05 is five percentage points.",
    default=0.0,
    low=-1,
    subject="The threshold",
)
RATIO_THRESHOLD = Input(
    "ratio_threshold",
    "Threshold for the ratio",
    "A ratio to compare with: 1.05 is a lift of 5%. It may be empty.",
    high=1e6,
    open_low=True,
    optional=True,
    subject="The ratio's threshold",
)
MARGIN = Input(
    "margin",
    "Margin around zero",
    "A difference too small to matter, such as 0.01. It may be empty.",
    optional=True,
    subject="The margin",
)

LABEL = Input("label", "Name", "Type the group's name.", "text", "", high=60)
SUCCESSES = Input(
    "successes",
    "Successes",
    "How many had the outcome: a whole number, from 0 to the number of trials.",
    "count",
    high=MAX_TRIALS,
    whole=True,
    subject="Each of the {} counts",
)
TRIALS = replace(SUCCESSES, name="trials", label="Trials", prompt="How many there were in all: a whole number.")
EARLIER_SUCCESSES = Input(
    "earlier_successes",
    "Earlier successes",
    "The successes in the earlier study, whose posterior is the prior here.",
    high=MAX_TRIALS,
    subject="Each of the earlier {} counts",
)
EARLIER_TRIALS = replace(
    EARLIER_SUCCESSES, name="earlier_trials", label="Earlier trials", prompt="The trials in the earlier study."
)
DISCOUNT = Input(
    "discount",
    "Weight of the earlier data",
    "1 counts them in full, 0.5 by half, and 0 not at all.",
    default=1.0,
    subject="The discount",
)
PRIOR_A = Input(
    "prior_a",
    "Beta prior: a",
    "Successes imagined beforehand, plus one. A flat prior has 1 and 1.",
    default=1.0,
    high=MAX_TRIALS,
    open_low=True,
    subject="Each shape of the {} prior",
)
PRIOR_B = replace(PRIOR_A, name="prior_b", label="Beta prior: b", prompt="Failures imagined beforehand, plus one.")
PRIOR_EQUAL = Input(
    "prior_equal",
    "Prior probability of equality",
    "The probability, before the data, that the null hypothesis is exactly true.",
    open_low=True,
    open_high=True,
    subject="The {} prior probability of equality",
)
PRIOR_WEIGHTS = Input(
    "prior_weights", "Weight", "A number, 0 or more. They need not sum to 1.", high=1e100, subject="Each prior weight"
)
ABOVE = Input("above", "A value to exceed", "A proportion to compare with, such as 0.5.", default=0.5)
GRID_START = Input(
    "grid_start",
    "Fixed grid: start",
    "Leave both empty, and the grid follows the counts.",
    optional=True,
    subject="A fixed grid's start or step",
)
GRID_STEP = replace(GRID_START, name="grid_step", label="Fixed grid: step", prompt="Type either to pin the grid.")
SUBSET_FROM = Input(
    "from", "From", "The lowest proportion in the subset.", default=0.0, subject="Each end of the subset"
)
SUBSET_TO = replace(SUBSET_FROM, name="to", label="To", prompt="The highest proportion in the subset.", default=1.0)
SEED = Input("seed", "Seed of the stored random numbers", "", "fixed", 1, high=2**32 - 1, whole=True, fixed=True)

PLANNED = Input(
    "planned",
    "Planned trials in a group",
    "The number of trials that each group will have in the end.",
    "count",
    low=1,
    high=MAX_TRIALS,
    whole=True,
    subject="The planned size",
)
BAR = replace(
    LEVEL,
    name="bar",
    label="The bar",
    prompt="The probability that the study must end over. Type it with its sign, such as 95%.",
    default=0.95,
    subject="The bar",
)
EFFECT_MEAN = Input(
    "effect_prior_mean",
    "Log odds ratio: prior mean",
    "0 expects no effect, and -0.69 expects the odds to be halved.",
    low=-10,
    high=10,
    subject="The {} effect prior's mean",
)
EFFECT_SD = Input(
    "effect_prior_sd",
    "Log odds ratio: prior sd",
    "0.35 is 95% sure that the odds ratio is within a factor of 2.",
    low=0.001,
    high=100,
    subject="The {} effect prior's sd",
)
BASELINE_MEAN = Input(
    "baseline_prior_mean",
    "Mean logit: prior mean",
    "0 centres the two proportions on a half.",
    default=0.0,
    low=-20,
    high=20,
    subject="The {} baseline prior's mean",
)
BASELINE_SD = replace(
    EFFECT_SD,
    name="baseline_prior_sd",
    label="Mean logit: prior sd",
    prompt="10 is vague, and JASP uses 1.",
    default=10.0,
    subject="The {} baseline prior's sd",
)
