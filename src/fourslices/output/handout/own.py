"""The lecturer's own words."""

import re

from fourslices.output.handout.render.document import Lines, Part, Section, Text
from fourslices.study.spec import Study


def introduction(study: Study) -> Section:
    return Section("", paragraphs(study.introduction), together=False)


def closing(study: Study) -> Section:
    return Section("", paragraphs(study.closing), together=False)


def questions(study: Study) -> Section:
    parts: list[Part] = []
    for number, question in enumerate(study.question, 1):
        marks = "1 mark" if question.marks == 1 else f"{question.marks:g} marks"
        parts += [*paragraphs(f"{number}. {question.text.strip()} ({marks})"), Lines(1 if question.result else 3)]
    return Section("Questions", tuple(parts), together=False)


def paragraphs(text: str) -> tuple[Text, ...]:
    """A blank line ends a paragraph, and a line that starts with a dash, a star or a number starts one."""
    pieces = re.split(r"\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d+[.)]) )", text)
    return tuple(Text(" ".join(piece.split())) for piece in pieces if piece.strip())
