"""The question sheet and the key, as pages."""

from fourslices.classroom.students import Student
from fourslices.output.handout.example import question
from fourslices.output.handout.own import paragraphs, prose
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.render.document import Content, Document, Lines, Listing, Passage, Text


def question_sheet(slices: Printed, student: Student) -> Document:
    study = slices.solution.study
    task = "On paper, fill in the dotted blanks of each slice. In the workbook, fill in every cell with a formula."
    note = "The tables above leave out part of the grid, so use the workbook for the answers."
    asked: list[Content] = [Text(note * slices.is_excerpt, "note")]
    for number, each in enumerate(student.questions, 1):
        asked += [*paragraphs(f"{number}. {each.prompt}"), Lines(4 if each.answer is None else 1)]
    sections = (
        prose(study.introduction),
        question(slices),
        Passage("What to do", (Text(task),)),
        *slices.to_fill(),
        Passage("Questions", tuple(asked), together=not study.question),
        prose(study.closing),
    )
    name = f"Name: {str(student) or '_' * 40}"
    return Document(study.title, name, tuple(section for section in sections if section.parts), study.course)


def key_section(slices: Printed, student: Student) -> Passage:
    counts = ", ".join(f"{group.label} {group}" for group in slices.solution.study.groups.values())
    opening = f"{counts}. The products total {slices.total}. The file is {student.stem}.xlsx."
    answers = tuple((f"{number}. {each.words}", each.figure) for number, each in enumerate(student.questions, 1))
    return Passage(
        str(student) or "Answers",
        (Text(opening), slices.key(), Listing(("Question", "Answer"), answers)),
    )
