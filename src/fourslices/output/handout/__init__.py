"""A worked example for reading, as a page, a notebook's output or the terminal's text.

Start in example.py, which lists the parts and chooses among them. Each part is a `Passage` (render/document.py), made
from a `Printed` (printed.py): a solution, with the cells and the digits (numbers.py) that fit on a page.

    slices.py       the four slices, each with one cell worked
    readings.py     the sums over the posterior that give the answer
    continuous.py   the curves, and draws from them
    exhibits.py     any table or plot by which the model describes a result, with charts.py
    own.py          the lecturer's own words

render/ turns passages into PDF, HTML, Word or a picture, and knows no statistics.
"""
