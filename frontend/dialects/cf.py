"""`cf`: branches between blocks."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type


@reads("cf.br")
def branch(text: OpText) -> list[Type]:
    text.successor()
    text.attributes()
    return []


@reads("cf.cond_br")
def conditional_branch(text: OpText) -> list[Type]:
    text.operand()
    if text.cursor.accept("weights"):
        text.cursor.expect("(")
    for _ in ("true", "false"):
        text.cursor.expect(",")
        text.successor()
    text.attributes()
    return []


@reads("cf.switch")
def switch(text: OpText) -> list[Type]:
    text.typed_operands()
    text.cursor.expect(",")
    for case in text.cursor.entries("["):
        if not case.accept("default"):
            case.integer()
        case.expect(":")
        text.successor(case)
    text.attributes()
    return []
