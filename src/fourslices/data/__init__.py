"""Files that people bring: study files, data, prior tables, batch tables and rosters.

To follow a data file, start at `counting.read_data`:

1. `formats` opens it as a `table.Table`, with `delimited` for text and `surroundings` to find the header.
2. `counting` picks the table's shape, from the headers in `columns` and the user's options in `reading`.
3. `subjects` or `rows_of_counts` gives each row its successes and trials, with `groups`, `outcomes` and `guards`.
4. `totals` adds them up by group and by look.

Whatever a step cannot settle goes into an `asking.Interview`, and is raised as one question. A batch starts at
`comparisons`, and shares steps 1 and 4. Throughout, `at` is a column's place from 0, and a row goes by its line.
"""
