"""The audit of spreadsheets that people built by hand. `judge` runs it, in this order.

1. `axes` and `finder` find the `tables`: cells that have a model each, which is a proportion for each axis.
2. `laws` fits each table to the table law, which makes it a step. `survey` tells which steps are posteriors.
3. `counts` finds which inputs move each posterior's powers of p and 1 - p.
4. `breaches` proposes edits for a law that is broken. One that restores it is a witness (`witnesses`),
   and so a fault. `proof` mends it in a copy and starts again. What is broken with no witness goes to `doubts`,
   and what is odd in a prior to `priors`.
5. `descriptions` matches each result to one of the `quantities`.
6. `readings` holds that against its label (`labels`) and against what the user expects (`claims`).

Stages 1 to 5 can reach no word of the sheet: of its text they get only numbers, as in "p = 0.3".
`figures` compares rounded numbers, and `stored` finds stale values.
"""
