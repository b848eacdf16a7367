"""Lay options, typed as text or given as values, over a study."""

from collections.abc import Collection
from dataclasses import replace

from fourslices.errors import InputError, bad, option, suggest
from fourslices.study import spelling
from fourslices.study.clashes import refuse_clashes
from fourslices.study.group import GROUPS, Group, group_from, key_of, roles_of
from fourslices.study.limits import Options
from fourslices.study.settings import changed
from fourslices.study.spec import SETTINGS, Study
from fourslices.study.updating import updated_from

GROUP_KEYS = (*Group.__match_args__, "failures")


def with_options(study: Study | None, options: Options) -> Study:
    """The study with these options in place of its own settings, or with no study, the one that they describe.

    Keys are a Study's fields, a group's role for its counts, or a group's key, as in `control_label`.
    One proportion has `counts`, and its group's keys as they are. `prior_from` takes an earlier Study.
    """
    given = {key: value for key, value in options.items() if value is not None}
    if earlier := given.pop("prior_from", None):
        if not isinstance(earlier, Study):
            raise bad("prior_from", earlier, "give a Study, as load_study makes.")
        discount = given.pop("discount", 1.0)
        return updated_from(with_options(study, given), earlier, discount)
    if study is None:
        roles = roles_of(1 if "counts" in given or "successes" in given else 2)
        return _study_of(_group_by_group(given, roles), roles)
    roles = roles_of(len(study.groups))
    given = _group_by_group(given, roles)
    found = _study_of(_kept(study, given) | given, roles)
    if found.counts_in_words == study.counts_in_words:
        return found
    # The old name and credit describe the old counts.
    return replace(found, name=given.get("name", ""), source=given.get("source", ""))


def without_data(options: Options, *, one: bool = False) -> Study:
    """The study that these options give before any counts are known. Making it checks them."""
    counts = ("counts",) if one or "counts" in options else () if "group" in options else GROUPS
    return with_options(None, {**dict.fromkeys(counts, "0/0"), **options})


def _group_by_group(given: Options, roles: Collection[str]) -> Options:
    """The same options, with each group's counts, and what the groups share, under that group's own keys."""
    found = dict(given)
    for role in roles:
        if (name := role or "counts") in found:
            counts = spelling.counts(name, str(found.pop(name)))
            found[key_of(role, "successes")], found[key_of(role, "trials")] = counts
    for key in given.keys() & {"prior", "grid", "above"}:
        shared = found.pop(key)
        for role in roles:
            found.setdefault(key_of(role, key), shared)
    return found


def _kept(study: Study, given: Options) -> Options:
    """The study's settings as options, without those that the given ones replace with another kind."""
    own = {name: value for name, value in changed(study).items() if name not in GROUPS}
    for role, group in study.groups.items():
        own |= {key_of(role, name): value for name, value in changed(group).items()}
    betas, grids = ({key_of(role, key) for role in study.groups} for key in ("prior", "grid"))
    names, replaced = given.keys(), set()

    # Weights are a whole prior. Neither they nor a prior on the effect have beta curves to draw from.
    if names & {"prior_table", "prior_weights"}:
        replaced |= {"draws", *study.prior.options()}
    if "effect_prior" in names:
        replaced |= {"draws", "prior_table"}
    # Beta priors replace weights, and a prior on the effect unless they can be its baseline.
    if names & {"prior_equal", *betas}:
        replaced.add("prior_table")
    if names & betas and study.prior.kind.family == "effect" and "baseline_prior" not in names:
        replaced |= {"effect_prior", "baseline_prior"}
    # A grid is either fixed or has a number of points, but a table of weights needs the grid that it has.
    if grids <= names | own.keys():
        replaced.add("points")
    if "points" in names and not study.prior_table:
        replaced |= grids
    # Of several groups, the two on the axes only repeat the list.
    if study.group or "group" in names:
        replaced |= {"treatment_successes", "treatment_trials", "control_successes", "control_trials", "control_label"}
        # A treatment that nobody picked stays the best rival.
        if "group" in names or study.treatment.label == study.rivals()[0].label:
            replaced.add("treatment_label")
    return {name: value for name, value in own.items() if name not in replaced}


def _study_of(options: Options, roles: Collection[str]) -> Study:
    """The study with these options, which are group by group."""
    groups = []
    for role in roles:
        keys = {key: options.pop(name) for key in GROUP_KEYS if (name := key_of(role, key)) in options}
        if options.get("group"):
            refuse_clashes(("group", "successes" in keys and (role or "counts")))
            keys |= {"successes": 0, "trials": 0}
        groups.append(group_from(role or "the group", keys))
    for key in options:
        if key.startswith(GROUPS) and len(roles) == 1:
            raise InputError(f"{option(key)} is for two proportions, and this study has one.")
        if key in ("counts", *GROUP_KEYS):
            raise InputError(f"{option(key)} is for one proportion, and this study has a treatment and a control.")
        if key not in Study.__match_args__:
            raise InputError(f"unknown option {key!r}: {suggest(key, SETTINGS)}")
    return Study(*groups, **options)  # type: ignore[arg-type]
