"""One rate and two rates: each words its own claim, and reads its own results from the slices and the curves.

The two have the same names, so only a few extras need ask which they have:

    estimated, estimated_in_full, estimated_by_name, axis_label   what is estimated, in words
    null_words, line_name   the null hypothesis as a clause, and what a chart calls the line
    sign, unit, kind   what follows a figure times 100, always and once in a sentence, and its number format
    above              the name of the probability of being above the null value
    contrast           what is estimated, from a rate for each group
    read_slices        the answer and every other result, from the posterior
    read_curves        the same from the beta posteriors, with no grid
    figures            the answer's figures from a reading, or from `otherwise` where it has none
    null_models        for each model, 1 if it stands for the null hypothesis
    questions          a line of the answer for each other question, empty unless it is asked
"""

from fourslices.model.rates.one import OneRate
from fourslices.model.rates.two import TwoRates

Rates = OneRate | TwoRates
