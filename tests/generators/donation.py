"""Functions whose results have donated arguments, which are read before, while or after the results are computed."""

from tests.generators import endless
from tests.generators.reuse_destination import compute
from tests.generators.statements import ROW, TILE, Body


@endless
def programs(random):
    body = Body(random)
    for _ in range(random.randint(1, 3)):
        type = body.pick([ROW, TILE])
        argument = body.tensors[type][0]
        if kind := body.pick(["", "", "", "for", "if"]):
            body.nested(kind, body.any(type), type, lambda given, type=type: compute(body, type, given))
        else:
            compute(body, type, body.pick([argument, None]))
        if read := body.pick([None, None, body.extract, body.show]):
            read(argument, type)
    return body.program(donated=True)
