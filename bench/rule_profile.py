"""Which rules take clingo the longest on a file. Its join order is its own, so check new rules here.

Usage: python -m bench.rule_profile FILE [MODEL]
"""

import re
import sys
import time

import networkx

from whycopy.analysis.analyze import Analysis
from whycopy.base.options import Options
from whycopy.batch.files import read_source
from whycopy.datalog import embedded
from whycopy.datalog.pruning import live_relations
from whycopy.frontend.parser import parse

PREFIXES = re.compile(r"\b[Vr]_")


def profile(rules, facts, outputs):
    """Ground each rule alone, over the finished relations; and each recursive group of relations as a whole."""
    relations = live_relations(rules, facts, outputs)
    given = [relation for relation in relations if facts.get(relation.name)]
    live = {relation.name: relation.clauses for relation in relations}
    graph = networkx.DiGraph()
    graph.add_nodes_from(relation.name for relation in relations)
    graph.add_edges_from((name, each.name) for each in relations for clause in each.clauses for name in clause.mentions)
    groups = networkx.condensation(graph)
    control, costs = embedded.new_control(), []

    def ground(text, title):
        part, start = f"part{len(costs)}", time.perf_counter()
        control.add(part, [], text)
        control.ground([(part, [])], context=embedded.Facts(facts))
        costs.append((time.perf_counter() - start, title))

    ground(
        "\n".join(map(embedded.loading_rule, given)), f"loading {sum(len(facts[each.name]) for each in given)} facts"
    )
    for group in networkx.topological_sort(groups):
        names = groups.nodes[group]["members"]
        clauses = [clause for name in names for clause in live[name]]
        recursive = [clause.text for clause in clauses if names.intersection(clause.mentions)]
        for clause in clauses:
            if clause.text not in recursive:
                ground(clause.text, clause.text)
        if recursive:
            ground("\n".join(recursive), f"recursion of {', '.join(sorted(names))}")
    print(f"{sum(seconds for seconds, _ in costs):.2f} s, {len(control.symbolic_atoms)} rows")
    for seconds, title in sorted(costs, reverse=True)[:8]:
        print(f"  {seconds:6.2f} {PREFIXES.sub('', title)}")


def main(path, model="llvm-24"):
    solve = embedded.Clingo.solve
    embedded.Clingo.solve = lambda self, *question: profile(*question) or solve(self, *question)
    Analysis(parse(read_source(path))[0], Options(model=model, engine="clingo"))


if __name__ == "__main__":
    main(*sys.argv[1:])
