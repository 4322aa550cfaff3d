"""What a person could change where no fold is proven. tests/diagnosis/test_advice.py tries the passes that it names."""

from whycopy.frontend.ir import Use, Value

OWN_DESTINATION = (
    "give the write a destination that nothing else needs: a `tensor.empty` if it overwrites everything, "
    "or a tensor of the same type that is no longer read"
)
DECLARE_ACCESS = 'if the external callee only reads this argument, mark it `bufferization.access = "read"` there'
KEEP_A_COPY = "read the old contents before the write, or keep them with `bufferization.alloc_tensor() copy(...)`"
CONCAT = (
    "compute each part in its slice of one `tensor.empty`; for parts that start from a `tensor.empty` of their own, "
    "`transform.apply_patterns.tensor.decompose_concat` and then `--eliminate-empty-tensors` do that"
)
PAD = "fill a tensor of the padded size, and compute the source in a `tensor.extract_slice` of it"
DYNAMIC_BOUNDARIES = (
    "pass the whole tensor and slice it on the other side, or give the function dynamic layouts: "
    "`function-boundary-type-conversion=infer-layout-map` and no `bufferization.buffer_layout`"
)
IDENTITY_ARGUMENTS = (
    "if callers pass contiguous buffers, bufferize with `function-boundary-type-conversion=identity-layout-map`"
)

# The upstream pass that lowers an operation, by its name or else by its dialect.
_LOWERINGS = {
    "arith": "--convert-elementwise-to-linalg",
    "math": "--convert-elementwise-to-linalg",
    "affine.for": "--lower-affine",
    "affine.if": "--lower-affine",
    "affine.yield": "--lower-affine",
    "builtin.unrealized_conversion_cast": "--reconcile-unrealized-casts",
    "cf.switch": "--lift-cf-to-scf",
    "quant": "--lower-quant-ops",
    "shape": "--convert-shape-to-std",
    "sparse_tensor": "--sparsification-and-bufferization",
    "tosa": "--tosa-to-linalg-pipeline",
    "tosa.const": "--tosa-to-arith",
    **dict.fromkeys(("tosa.concat", "tosa.pad", "tosa.reshape", "tosa.slice"), "--tosa-to-tensor"),
    **dict.fromkeys(("tosa.cond_if", "tosa.scatter", "tosa.while_loop"), "--tosa-to-scf"),
}


def for_unknown_op(name: str, specific: str = "") -> str:
    """A pass that lowers the operation is better than `specific`, which is better than nothing."""
    if lowering := _LOWERINGS.get(name) or _LOWERINGS.get(name.partition(".")[0]):
        return f"run `{lowering}` before bufferizing"
    return (
        specific or f"lower `{name}` before bufferizing; if your compiler can bufferize it, describe it with `--rules`"
    )


def for_filtered_op(name: str) -> str:
    return f"add `{name.partition('.')[0]}` to `dialect-filter`"


def for_next_iteration(definition: Value) -> str:
    carry = f"make `{definition.name}` an iter_arg of the loop if each iteration may see the previous one's write"
    return f"{carry}; if it is cheap to compute, compute it inside the loop" if definition.producer else carry


def for_shared_start(definition: Value, line: int) -> str:
    """Several writers start from the contents of `definition`."""
    if definition.producer is None:
        return f"each writer needs the contents of `{definition.name}`; if one does not, {OWN_DESTINATION}"
    return (
        f"if the `{definition.producer.name}` on line {line} is cheaper than a copy, repeat it for each writer, "
        "and run no `--cse` between that and bufferization"
    )


def for_later_read(read: Use, write: Use, line: int) -> str:
    if read.op.block is write.op.block and read.op is not read.op.block.operations[-1]:
        return f"move the read on line {line} above the write, if it does not depend on it; or {OWN_DESTINATION}"
    return f"if the read on line {line} may see the write, let it use the write's result; or {OWN_DESTINATION}"


def for_new_buffer(read: Use, line: int) -> str:
    """The write needs a buffer of its own, but nothing copied into it."""
    return (
        f"to save the allocation, move the read of `{read.name}` on line {line} above the write, "
        "or write into a tensor of the same type that is no longer read"
    )


def for_same_operation(read: Use, write: Use) -> str:
    if write.op.name.endswith("insert_slice"):
        return (
            f"compute `{read.name}` in one `tensor.extract_slice` of `{write.name}` itself, "
            "with the offsets, sizes and strides of this insertion"
        )
    return OWN_DESTINATION


def for_insertion(source: Use, destination: Use, *, whole: bool, from_empty: bool) -> str:
    place = f"`{destination.name}`" if whole else f"the matching `tensor.extract_slice` of `{destination.name}`"
    text = f"make {place} the destination of what computes `{source.name}`"
    needed = f"`{destination.name}` is" if whole else f"`{destination.name}` and the offsets are"
    return f"{text}; `--eliminate-empty-tensors` does that if {needed} defined before it" if from_empty else text


def for_growing_argument(cache: Use) -> str:
    """A concatenation appends to a function argument, whose buffer has no room for more."""
    return (
        f"let the caller allocate `{cache.name}` once at its greatest length and pass the length in use; write the new "
        "part with `tensor.insert_slice`, and read the used part with `tensor.extract_slice`"
    )
