"""Changes programs in ways that know nothing of any fold.

A disturbed program need not compute what it did, or even be valid: it is a new input, which is run to find out.
"""

from collections import defaultdict
from random import Random
from typing import NamedTuple

from tests.generators.disturbances import elements, memory, sizes, structure
from tests.generators.disturbances.ir import Program, UnfitError
from tests.generators.disturbances.spelling import SPELLINGS
from tests.support.execution import mlir_opt_each

# How often each is drawn. They are applied in this order, as the first ones must see the type of every operation.
_WEIGHTS = {
    **{"vectors": 2, "dynamic": 3, "resize": 2, "back": 4, "expose": 3, "store": 4, "free": 3, "route": 1},
    **{"symbol": 2, "affine": 2, "nest": 1, "call": 4, "branch": 1, "encoding": 2, "respell": 5},
}
DISTURBANCES = list(_WEIGHTS)
_ON_THE_TREE = {
    each.__name__: each
    for each in [
        *(elements.vectors, sizes.dynamic, sizes.resize, memory.back, memory.expose, memory.store, memory.free),
        *(structure.route, structure.symbol, structure.affine, structure.nest, structure.call, structure.branch),
    ]
}
_GENERIC, _INLINE, _LOCATIONS = "--mlir-print-op-generic", "--mlir-print-local-scope", "--mlir-print-debuginfo"


class Disturbed(NamedTuple):
    text: str
    disturbances: list
    fault: str = ""
    """Why MLIR rejects it, if it does."""


def disturb(programs, times, among=DISTURBANCES):
    """`times` variants of each program, with one to three disturbances of `among`. Its text is the seed."""
    generic = mlir_opt_each(programs, _GENERIC, _INLINE)
    assert not any(each.fault for each in generic), generic
    randoms = [Random(f"{variant}/{text}") for text in programs for variant in range(times)]
    drafts = [_draft(generic[number // times].printed, random, among) for number, random in enumerate(randoms)]
    by_flags, results = defaultdict(list), {}
    for number, (draft, random) in enumerate(zip(drafts, randoms, strict=True)):
        forms = [(), (), (_INLINE,), (_LOCATIONS,), (_GENERIC,), (_GENERIC,)]
        by_flags[random.choice(forms) if "respell" in draft.disturbances else ()].append(number)
    for flags, numbers in by_flags.items():
        for number, run in zip(numbers, mlir_opt_each([drafts[n].text for n in numbers], *flags), strict=True):
            draft = drafts[number]
            results[number] = draft._replace(fault=run.fault) if run.fault else _spelled(draft, run, randoms[number])
    return [results[number] for number in range(len(drafts))]


def _draft(generic, random, among):
    """Draws again until all that is drawn fits the program. If nothing does, the program is only respelled."""
    for _ in range(20):
        drawn = random.choices(among, [_WEIGHTS[name] for name in among], k=random.choice([1, 2, 2, 3, 3]))
        names, program = [name for name in DISTURBANCES if name in drawn], Program(generic)
        try:
            for name in filter(_ON_THE_TREE.get, names):
                _ON_THE_TREE[name](program, random)
            program.drop_unused_constants()
            return Disturbed(elements.encoding(str(program), random) if "encoding" in names else str(program), names)
        except UnfitError:
            continue
    return Disturbed(generic, ["respell"])


def _spelled(draft, run, random):
    text = run.printed
    if "respell" in draft.disturbances:
        for spelling in SPELLINGS:
            text = spelling(text, random) if random.random() < 0.45 else text
    return draft._replace(text=text)
