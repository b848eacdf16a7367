"""The whole calculation for a study, as expressions of `fourslices.formula`, which should be read first.

Start at `solve.solve`. It takes a Study through three stages:

1. `design` keeps of it only what decides which cells exist: the grid's size, the kind of prior, the extras.
2. `assemble` makes the design's Model, which holds formulas and no numbers. It joins `rates` (the claim), `priors`,
   `bayes` (the four slices), `results` (what is read from them), `answer` and any `extras`.
3. `cells` gives the study's inputs by name. From those, a `Values` computes any block of the model.

`sizing` stands apart: it is the small model of `fourslices plan`.
"""
