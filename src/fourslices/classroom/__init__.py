"""Exercises for a class, and their marking.

Setting starts in exercise.py. It fixes one grid (grid.py), gives each student counts (students.py) and questions
(questions.py), writes their files (pages.py, student_book.py), and records all that (record.py). The right figures
always come from the model, solved for the student's counts (key.py).

Marking starts in marking.py. Each returned file (returns.py) is opened (submission.py), given an owner (owners.py) and
marked (file_marker.py). The mark book (mark_book.py) keeps every file's marks and whatever the lecturer types over them
(settling.py). The mark sheets, the feedback and the gradebook's column are all made from it.

A step is whatever earns a mark of its own: a slice, or a question. To refer a step is to leave its mark to the
lecturer, and is written as None. To settle it is the lecturer's giving that mark.
"""
