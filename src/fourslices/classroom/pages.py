"""The question sheet and the key, as pages."""

from fourslices.classroom.students import Student
from fourslices.output.handout.example import the_data
from fourslices.output.handout.own import paragraphs, with_own_words
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.render.document import Content, Document, Lines, Listing, Passage, Text


def question_sheet(slices: Printed, student: Student) -> Document:
    task = "On paper, fill in the dotted blanks of each slice. In the workbook, fill in every cell with a formula."
    note = "The tables above leave out part of the grid, so use the workbook for the answers."
    asked: list[Content] = [Text(note * slices.is_excerpt, "note")]
    for number, each in enumerate(student.questions, 1):
        asked += [*paragraphs(f"{number}. {each.prompt}"), Lines(4 if each.answer is None else 1)]
    return with_own_words(
        slices.study,
        f"Name: {str(student) or '_' * 40}",
        slices.guided(the_data(slices)),
        Passage("What to do", [Text(task)]),
        *slices.to_fill(),
        Passage("Questions", asked, together=not slices.study.question),
    )


def key_section(slices: Printed, student: Student) -> Passage:
    counts = ", ".join(f"{group.label} {group}" for group in slices.study.groups.values())
    opening = f"{counts}. The products total {slices.total}. The file is {student.stem}.xlsx."
    answers = [(f"{number}. {each.words}", each.figure) for number, each in enumerate(student.questions, 1)]
    return Passage(
        str(student) or "Answers",
        (Text(opening), slices.key(), Listing(("Question", "Answer"), answers)),
    )
