"""The shape of a region with several blocks: their order, dominance and cycles."""

from __future__ import annotations

from dataclasses import dataclass

from whycopy.frontend.ir import Block, Region


@dataclass(frozen=True)
class ControlFlow:
    order: list[Block]
    """Reverse postorder, so a block follows all that dominate it; then the unreachable blocks."""
    dominance: dict[Block, tuple[int, int]]
    """For each reachable block, its own number and the highest in its subtree of the dominator tree."""
    immediate_dominator: dict[Block, Block]
    cycle_head: dict[Block, Block]
    """For each block on a cycle, the first block of its strongly connected component."""


def control_flow(region: Region) -> ControlFlow:
    # Importing networkx takes longer than analyzing an ordinary file.
    import networkx

    entry = region.blocks[0]
    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_nodes_from(region.blocks)
    # The search takes the last successor first, which keeps the order close to the text's.
    graph.add_edges_from((block, successor) for block in region.blocks for successor in reversed(block.successors))
    order = list(networkx.dfs_postorder_nodes(graph, entry))[::-1]
    parents: dict[Block, Block] = networkx.immediate_dominators(graph, entry)
    parents.pop(entry, None)

    sizes = dict.fromkeys(order, 1)
    for block in reversed(order[1:]):
        sizes[parents[block]] += sizes[block]
    dominance, free = {entry: (0, sizes[entry] - 1)}, {entry: 1}
    for block in order[1:]:
        first = free[parents[block]]
        free[parents[block]] += sizes[block]
        dominance[block], free[block] = (first, first + sizes[block] - 1), first + 1

    order += [block for block in region.blocks if block not in dominance]
    positions = {block: position for position, block in enumerate(order)}
    heads: dict[Block, Block] = {}
    for blocks in networkx.strongly_connected_components(graph):
        head = min(blocks, key=positions.__getitem__)
        if len(blocks) > 1 or head in graph[head]:
            heads |= dict.fromkeys(blocks, head)
    return ControlFlow(order, dominance, parents, heads)
