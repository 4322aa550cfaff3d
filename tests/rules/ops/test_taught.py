"""The vocabulary for users' own operations. Each case has an operation of its own, so that the rules load once."""

T = "tensor<4xf32>"
OPERANDS = f"ins(%a : {T}) outs(%b : {T}) at %i"


def teach(solve, tmp_path, rules, operations, *relations):
    (tmp_path / "x.dl").write_text(rules)
    body = "\n".join(operations)
    return solve(
        f"func.func @f(%a: {T}, %b: {T}, %i: index) {{\n{body}\nreturn\n}}", *relations, rules=[tmp_path / "x.dl"]
    )


def plain(*names):
    return [f"%{name} = x.{name} {OPERANDS} -> {T}" for name in names]


def test_each_word_says_what_it_says(solve, tmp_path):
    rules = """
        destination_passing("x.pass").  destination_overwriting("x.over").
        op_only_reads(name) :- dialect(name, "y").
        op_reads("x.put", 1).  op_writes("x.put", 0).  op_result_is("x.put", 0, 0).
        op_ignores("x.view", 0).  op_result_views("x.view", 0, 1).
    """
    operations = [*plain("pass", "over", "put", "view"), f"%look = y.look {OPERANDS} -> {T}"]
    reads, writes, becomes, aliases, unknown = teach(
        solve, tmp_path, rules, operations, "reads", "writes", "equivalent_result", "aliases", "unknown_op"
    )
    assert reads == {"x.pass(%a)", "x.pass(%b)", "x.over(%a)", "y.look(%a)", "y.look(%b)", "x.put(%b)"}
    assert writes == {"x.pass(%b)", "x.over(%b)", "x.put(%a)"}
    assert becomes == {("x.pass(%b)", "%pass"), ("x.over(%b)", "%over"), ("x.put(%a)", "%put")}
    assert aliases == becomes | {("x.view(%b)", "%view")}
    assert unknown == set()


def test_a_description_that_leaves_something_open_does_not_apply(solve, tmp_path):
    rules = """
        op_reads("x.half", 0).
        op_only_reads("x.tie").  op_result_is("x.tie", 0, 2).
        op_only_reads("x.second").  op_result_views("x.second", 1, 0).
        destination_passing("x.grow").  destination_passing("x.loop").
    """
    operations = plain("untaught", "half", "tie", "second")
    operations += [f"%grow = x.grow {OPERANDS} -> tensor<9xf32>"]
    operations += [f"%loop = x.loop {OPERANDS} -> {T} {{ ^bb0(%t: {T}): x.end }}"]
    misfit, unknown, writes, becomes = teach(
        solve, tmp_path, rules, operations, "misfit", "unknown_op", "writes", "equivalent_result"
    )
    assert misfit == {
        ("x.half", "operand", 1),
        ("x.tie", "tie", 0),
        ("x.second", "result", 1),
        ("x.grow", "destination", 0),
        ("x.loop", "region", 0),
    }
    assert unknown == {"x.untaught", *(op for op, _, _ in misfit)}
    assert (writes, becomes) == ({f"{op}({value})" for op in unknown for value in ("%a", "%b")}, set())


def test_destinations_are_the_outs_or_else_the_last_tensors_and_built_in_models_stay(solve, tmp_path):
    rules = """
        destination_passing("x.masked").  destination_passing("x.generic").  destination_passing("x.two").
        op_writes("tensor.dim", 0).
    """
    operations = [
        f"%r = x.masked outs(%a : {T}) mask(%b : {T}) -> {T}",
        f'%s = "x.generic"(%a, %b, %i) : ({T}, {T}, index) -> {T}',
        f"%t, %u = x.two %a, %b -> {T}, {T}",
        f"%d = tensor.dim %a, %i : {T}",
    ]
    assert teach(solve, tmp_path, rules, operations, "writes") == {
        "x.masked(%a)",
        "x.generic(%b)",
        "x.two(%a)",
        "x.two(%b)",
    }
