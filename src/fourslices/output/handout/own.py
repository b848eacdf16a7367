"""The lecturer's own words."""

import re

from fourslices.errors import plural
from fourslices.output.handout.render.document import Content, Document, Lines, Passage, Text
from fourslices.study.spec import Study


def with_own_words(study: Study, subtitle: str, *passages: Passage) -> Document:
    """The passages between the study's introduction and its closing words, under its title."""
    opening, closing = (Passage("", paragraphs(text), together=False) for text in (study.introduction, study.closing))
    return Document(study.title, subtitle, [each for each in (opening, *passages, closing) if each.parts], study.course)


def questions(study: Study) -> Passage:
    parts: list[Content] = []
    for number, question in enumerate(study.question, 1):
        marks = plural(question.marks, "mark")
        parts += [*paragraphs(f"{number}. {question.text.strip()} ({marks})"), Lines(1 if question.result else 3)]
    return Passage("Questions", parts, together=False)


def paragraphs(text: str) -> list[Text]:
    """Split typed text at each blank line, and before a line that starts with a dash, a star or a number."""
    pieces = re.split(r"\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d+[.)]) )", text)
    return [Text(" ".join(piece.split())) for piece in pieces if piece.strip()]
