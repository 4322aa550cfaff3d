def test_llvm_24_has_the_newer_behaviours(solve):
    assert solve.facts("model_has", model=[("llvm-24",)]) == {
        "relaxed-happens-before",
        "disjoint-subsets",
        "typed-expansions",
        "checked-identity-casts",
        "converts-repeated-edges",
        "permuted-elementwise",
        "switch-yields-alias",
        "pack-model",
        "exact-transfers",
    }


def test_llvm_22_has_none_of_them(solve):
    assert solve.facts("model_has", model=[("llvm-22",)]) == {"shape-and-ml-program-models"}
