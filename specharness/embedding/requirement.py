"""From a program's requirements to a plan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from specharness.embedding.resources import label, typed
from specharness.embedding.rule import Report, Rule, probe
from specharness.embedding.validator import Validator, identity, parameters, trials
from specharness.ledger.actions import Guard
from specharness.ledger.errors import InputError
from specharness.ledger.plan import LOCAL, Obligation, Plan, Provider, Qualification, Source, Unit
from specharness.ledger.rules import planning

Kinds = Mapping[str, type[Validator]]


@dataclass(frozen=True)
class Requirement:
    """It is hard with a `check`, which the ledger evaluates, or with `providers`, which submit.

    `inputs` names the resources that it depends on, and `needs` other requirements. `blocks`
    names a tool that is refused until it is satisfied, or always if nothing can satisfy it.
    With none of `check`, `providers` and `blocks`, it is advisory.
    """

    id: str
    text: str
    check: Validator | None = None
    _: KW_ONLY
    inputs: Sequence[str] = ()
    needs: Sequence[str] = ()
    providers: Sequence[str] = ()
    blocks: str = ""


def planned(
    requirements: Iterable[Requirement], kinds: Kinds
) -> tuple[Plan, tuple[Qualification, ...]]:
    """A requirement that the program wrote is never demoted: a shortfall is an error."""
    given = list(requirements)
    checks = {r.id: _known(r, kinds) for r in given if r.check is not None}
    obligations, qualifications = [], {}
    for number, requirement in enumerate(given, 1):
        check = checks.get(requirement.id) or (Report() if requirement.providers else None)
        if isinstance(check, Rule):
            check = check.below(check.superiors(checks))
        source = Source("requirements", number, number, requirement.text)
        obligations.append(obligation := _obligation(requirement, check, source))
        if check and obligation.validator not in qualifications:
            qualifications[obligation.validator] = _qualification(obligation, check)
    if not qualifications:
        raise InputError("no requirement has a check or a provider, so a completion proves nothing")
    units = tuple(Unit(o.source, o.disposition, o.id) for o in obligations)
    plan = Plan(tuple(obligations), units)
    if problem := planning.objection(plan, qualifications.values()):
        raise InputError(problem)
    return plan, tuple(qualifications.values())


def restored(name: str, params: dict[str, Any], kinds: Kinds) -> Validator:
    """The validator that a plan names. Only what was stored can take part in its verdict."""
    if name not in kinds:
        raise InputError(f"the check '{name}' is not registered; list its class in `validators`")
    try:
        return msgspec.convert(params, kinds[name])
    except msgspec.ValidationError as error:
        raise InputError(f"the check '{name}': {error}") from error


def _known(requirement: Requirement, kinds: Kinds) -> Validator:
    check = requirement.check
    if not isinstance(check, Validator) or kinds.get(getattr(check, "name", "")) is not type(check):
        raise InputError(
            f"'{requirement.id}': the check must be a Rule, or an instance of one of the ledger's "
            f"`validators`, not {check!r:.80}"
        )
    if requirement.providers:
        raise InputError(f"'{requirement.id}': give a check or providers, not both")
    check = restored(check.name, parameters(check), kinds)
    if isinstance(check, Rule) and (problem := check.objection_to_terms()):
        raise InputError(f"'{requirement.id}': {problem}")
    return check


def _obligation(requirement: Requirement, check: Validator | None, source: Source) -> Obligation:
    id, tool = label("a requirement's id", requirement.id), requirement.blocks
    inputs, needs, providers = (
        _names(f"'{id}': a name in `{key}`", getattr(requirement, key))
        for key in ("inputs", "needs", "providers")
    )
    if check is None:
        if inputs or needs:
            raise InputError(f"'{id}' has `inputs` or `needs`, but no check and no provider")
        if tool:
            obligation = Obligation(id, "guard", "forbid", source, guard=Guard(tool=tool))
        else:
            obligation = Obligation(id, "advisory", "", source, reason="nothing validates it")
        return typed(f"'{id}'", obligation, Obligation)
    if isinstance(check, Rule):
        inputs = tuple(dict.fromkeys(check.reads() + inputs))
    if not (inputs or providers):
        raise InputError(f"'{id}': name the resources that its check reads in `inputs`")
    if LOCAL.name in providers:
        raise InputError(f"'{id}': '{LOCAL.name}' is the ledger's own name as a provider")
    obligation = Obligation(id, "hard", check.name, source, identity(check), parameters(check))
    obligation = replace(
        obligation,
        inputs=inputs,
        needs=needs,
        providers=tuple(map(Provider, providers)) or (LOCAL,),
        guard=Guard(tool=tool, until=(id,)) if tool else None,
    )
    return typed(f"'{id}'", obligation, Obligation)


def _qualification(obligation: Obligation, check: Validator) -> Qualification:
    try:
        if isinstance(check, Rule):
            found = [*trials(*probe()), *trials(replace(check, unless={}), check.cases())]
        else:
            found = [*trials(check, check.cases())]
    except NotImplementedError as error:
        raise InputError(f"'{obligation.id}' does not qualify: its check has no cases") from error
    qualification = Qualification(obligation.validator, tuple(found))
    return typed(f"the cases of '{obligation.id}'", qualification, Qualification)


def _names(what: str, names: Sequence[str]) -> tuple[str, ...]:
    """One string may stand for a list of one."""
    return tuple(
        dict.fromkeys(label(what, n) for n in ([names] if isinstance(names, str) else names))
    )
