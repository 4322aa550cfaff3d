from tests.rules.snippets import function


def test_an_allocation_has_contents_only_if_it_copies_them(solve):
    code = function("""
        %blank = bufferization.alloc_tensor() : !t
        %copy = bufferization.alloc_tensor() copy(%a) : !t
    """)
    reads, writes, aliases, defined_by = solve(code, "reads", "writes", "aliases", "defined_by")
    assert reads == {"bufferization.alloc_tensor(%a)"}
    assert writes == aliases == set()
    assert defined_by == {("%a", "%a"), ("%copy", "%copy")}


def test_a_deallocation_touches_nothing(solve):
    code = function("bufferization.dealloc_tensor %a : !t")
    assert solve(code, "reads", "writes", "unknown_op") == (set(), set(), set())


def test_materializing_must_write_its_destination_in_place(solve):
    code = function("%r = bufferization.materialize_in_destination %a in %b : (!t, !t) -> !t  // as move")
    reads, writes, becomes, forced = solve(code, "reads", "writes", "equivalent_result", "forced")
    assert (reads, writes) == ({"move(%a)"}, {"move(%b)"})
    assert becomes == {("move(%b)", "%r")}
    assert forced == {"move(%a)", "move(%b)"}


def test_a_tensor_from_a_buffer_is_read_only_unless_writable(solve):
    code = function("""
        %plain = bufferization.to_tensor %m restrict : memref<8xf32> to !t
        %writable = bufferization.to_tensor %m restrict writable : memref<8xf32> to !t
    """)
    assert solve(code, "read_only", "unknown_op") == ({"%plain"}, set())


def test_a_tensor_from_a_buffer_needs_restrict_if_it_is_used(solve):
    code = function("""
        %used = bufferization.to_tensor %m : memref<8xf32> to !t  // as used
        %unused = bufferization.to_tensor %m : memref<8xf32> to !t
        %restricted = bufferization.to_tensor %m restrict : memref<8xf32> to !t
        return %used, %restricted : !t, !t
    """)
    assert solve(code, "rejected") == {("used", "to-tensor-without-restrict")}


def test_exposing_a_buffer_writes_it_unless_read_only(solve):
    code = function("""
        %x = bufferization.to_buffer %a : !t to memref<8xf32>  // as open
        %y = bufferization.to_buffer %b read_only : !t to memref<8xf32>  // as guarded
    """)
    assert solve(code, "reads", "writes", "unknown_op") == ({"open(%a)", "guarded(%b)"}, {"open(%a)"}, set())


def test_to_memref_is_the_old_name_of_to_buffer(solve):
    code = function("%x = bufferization.to_memref %a read_only : memref<8xf32>")
    assert solve(code, "reads", "writes") == ({"bufferization.to_memref(%a)"}, set())
