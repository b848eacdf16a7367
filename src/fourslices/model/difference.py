"""What the posterior slice says about treatment minus control."""

from fourslices.formula.functions import IF, ROUND, SIGN, from_here_on, pick, sum_by, total
from fourslices.model.blocks import Model
from fourslices.model.grid import DECIMALS, TIE
from fourslices.model.inputs import SUBSET
from fourslices.study.spec import GROUPS


def add_difference(m: Model) -> None:
    t, c = m.pair("grid")
    posterior = m["slice_posterior"]
    m.section("difference", "Read from the posterior's cells")
    m.add("grid_p_higher", "P(higher)", total((t > c) * posterior), "probability")
    m.add("grid_p_equal", "P(equal)", total(t.equals(c) * posterior), "probability")
    m.add("grid_p_lower", "P(lower)", total((t < c) * posterior), "probability")
    m.add(
        "grid_p_at_least",
        "P(difference at least the threshold)",
        total((t - c >= m["threshold"] - TIE) * posterior),
        "probability",
    )
    t_from, t_to, c_from, c_to = (m[key] for key in SUBSET)
    inside = (t >= t_from) * (t <= t_to) * (c >= c_from) * (c <= c_to)
    m.add("subset_probability", "Probability of this subset", total(inside * posterior), "percent")
    _add_table(m)


def _add_table(m: Model) -> None:
    entries = m.design.rows + m.design.columns - 1
    step = m["larger_step"]
    m.section(
        "grid",
        "Bins for the difference",
        "Each cell goes to the nearest entry. One halfway between two goes to the one farther from 0.",
    )
    lowest = m.add("difference_lowest", "Lowest difference", m["treatment_start"] - m["control_stop"])
    highest = m.add("difference_highest", "Highest difference", m["treatment_stop"] - m["control_start"])
    centred = step * ROUND(ROUND((lowest + highest) / 2 / step - (entries - 1) / 2, 4), 0)
    first = m.add("difference_first", "First entry", IF(m["steps_are_equal"].equals(1), lowest, centred))
    number = m.counter("difference_entry", "Entry", 1, entries)
    values = m.add("difference_values", "Difference", ROUND(first + (number - 1) * step, DECIMALS - 1), "axis")
    t, c = (m.add(f"entries_{role}_axis", f"{role.title()} proportion", m[f"{role}_grid"], "axis") for role in GROUPS)
    # Computed differences that should be equal often are not, so the cells are grouped on whole numbers.
    # The nudge settles ties, and is no round number so that it cannot make one.
    entry = m.add("cell_entries", "Each cell's entry", ROUND((t - c - first) / step + 1 + SIGN(t - c) / 70000, 0))
    chances = m.add("difference_probabilities", "Probability", sum_by(entry, number, m["slice_posterior"]), "share")
    at_least = m.add("difference_at_least", "P(at least this)", from_here_on(values, chances), "share")
    at_most = m.add("difference_at_most", "P(at most this)", 1 - at_least + chances)

    m.section("difference", "Interval")
    for end, tail in (("low", (1 - m["level"]) / 2), ("high", (1 + m["level"]) / 2)):
        short = total((at_most < tail - 1e-12) * 1)
        m.add(f"grid_interval_{end}", f"Interval: {end} end", pick(values, short + 1), "amount")
    inside = (values >= m["grid_interval_low"]) * (values <= m["grid_interval_high"])
    m.add("grid_interval_content", "Probability that the interval really holds", total(inside * chances), "probability")
