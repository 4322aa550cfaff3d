from tests.rules.snippets import function


def test_a_branch_passes_its_operands_on_untouched(solve):
    code = function("""
          cf.cond_br %c, ^left(%a : !t), ^join(%b : !t)
        ^left(%x: !t):
          cf.br ^join(%x : !t)
        ^join(%y: !t):
    """)
    reads, writes, aliases = solve(code, "reads", "writes", "aliases")
    assert reads == writes == set()
    assert aliases == {("cf.cond_br(%a)", "%x"), ("cf.cond_br(%b)", "%y"), ("cf.br(%x)", "%y")}


def test_a_switch_has_no_model(solve):
    code = function("""
          %flag = arith.constant 0 : i32
          cf.switch %flag : i32, [default: ^next(%a : !t)]
        ^next(%x: !t):
    """)
    assert solve(code, "writes", "aliases", "unknown_op") == ({"cf.switch(%a)"}, set(), {"cf.switch"})


def test_of_two_edges_to_one_block_only_the_first_is_searched(solve):
    def exempt(operands):
        code = function(f"""
              %s = tensor.extract_slice %a[0] [4] [1] : !t to !half
              cf.cond_br %c, ^next({operands[0]} : !half), ^next({operands[1]} : !half)
            ^next(%x: !half):
              %r = tensor.insert_slice %x into %a[0] [4] [1] : !half into !t  // as put
        """)
        return solve(code, "subset_exempt")

    assert exempt(["%s", "%h"]) == {("put(%x)", "put(%a)", "written-back")}
    assert exempt(["%h", "%s"]) == set()
