"""One group's data, as cells."""

from collections.abc import Sequence
from typing import NamedTuple

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import join, sum_of
from fourslices.formula.scope import Scope
from fourslices.study import inputs


class Counts(NamedTuple):
    successes: Block
    failures: Block


class Sample(NamedTuple):
    """One group's name and counts."""

    role: str
    """Treatment or control; empty for one proportion. It begins the names of the group's blocks."""
    label: Block
    trials: Block
    counts: Counts
    pooled: Counts
    """All the data that update the first prior: these counts, and any earlier ones."""
    earlier: Counts | None = None
    """An earlier study's counts, after their discount."""

    def add(self, scope: Scope, name: str, label: str, formula: Expr, kind: str = "number") -> Block:
        """Add a block of this group's own, with its role before the name and the label."""
        return scope.within(self.role).add(name, self.titled(label), formula, kind)

    def whose(self, words: Term) -> Term:
        """The words, followed by the group's name if there are two groups."""
        return join(words, " for ", self.label) if self.role else words

    def titled(self, title: str) -> str:
        """The title, after the group's role if it has one."""
        return f"{self.role.title()}: {title[0].lower()}{title[1:]}" if self.role else title


def added(scope: Scope, counts: Sequence[Counts]) -> Counts:
    """Several sets of counts as one."""
    successes, failures = map(sum_of, *counts)
    return Counts(
        scope.add("pooled_successes", "Successes, added up", successes),
        scope.add("pooled_failures", "... and failures", failures),
    )


def typed_sample(scope: Scope, role: str, discount: Block | None) -> Sample:
    """A group whose counts are typed in. With a discount, it has earlier counts too."""
    own = scope.within(role)
    label, successes, trials = (own.input(each) for each in (inputs.LABEL, inputs.SUCCESSES, inputs.TRIALS))
    counts = Counts(successes, own.add("failures", "Failures", trials - successes, "count", named=True))
    _check_order(own, "counts", "{} counts", successes, trials)
    if discount is None:
        return Sample(role, label, trials, counts, counts)
    had, tried = own.input(inputs.EARLIER_SUCCESSES), own.input(inputs.EARLIER_TRIALS)
    _check_order(own, "earlier_counts", "earlier {} counts", had, tried)
    earlier = Counts(
        own.add("weighted_successes", f"Earlier {role} successes, weighted", discount * had, named=True),
        own.add("weighted_failures", "... and failures", discount * (tried - had), named=True),
    )
    return Sample(role, label, trials, counts, added(own, (counts, earlier)), earlier)


def _check_order(scope: Scope, name: str, subject: str, successes: Block, trials: Block) -> None:
    subject = scope.phrase(subject)
    message = f"The {subject} have more successes than trials. Change one of them."
    scope.check(name, f"The {subject} are in order", successes <= trials, message)
