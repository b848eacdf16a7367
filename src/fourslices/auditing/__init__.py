"""Audit a spreadsheet: ours against its Map (`own`), and anybody's against the laws of the slices (`handmade`).

`audit` chooses between the two, and both give a `findings.Audit`, from which `report` and `repair` write files.
Both work formulas out with a `calculation.Calculation`. It cuts each sheet into `blocks` of copied formulas, and
has `evaluation` apply the `functions` to `operands`, a block at a time and for many scenarios at once.
"""
