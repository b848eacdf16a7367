"""The audit of workbooks that fourslices wrote. `judge` runs it, in this order.

The Map has a line for each block of cells, with its key and the pattern of its formula. Throughout, `right` holds by
key what each block would hold if every fault were mended, and `today` is this release's model of the same inputs.

1. `places`, `labels` and `inputs` check where the blocks are, what stands beside them and what was typed.
2. `cells` holds each cell's formula (`formulas`) and its value (`compute`) against the Map.
   `describe` puts the faults into words.
3. `answer` holds the results against today's, and `added` describes the results that the Map does not list.
"""
