from whycopy.datalog.library import load_rules
from whycopy.datalog.pruning import live_relations

RULES = """
.decl named(thing: number, name: symbol)
.decl relayed(thing: number, name: symbol)
relayed(thing, name) :- named(thing, name).
.decl costly(thing: number)
costly(thing) :- named(thing, _).
.decl assigned(name: symbol)
assigned(name) :- named(_, _), name = "made up".
.decl wanted(thing: number)
wanted(thing) :- relayed(thing, "rare"), costly(thing).
wanted(7) :- assigned("made up").
"""


def test_a_rule_goes_if_its_symbol_cannot_occur_and_with_it_what_only_it_needs(tmp_path, solve):
    path = tmp_path / "rules.dl"
    path.write_text(RULES)
    rules = load_rules([path])

    def live(name):
        return {relation.name for relation in live_relations(rules, {"named": [(1, name)]}, ["wanted"])}

    assert live("common") == {"wanted", "assigned", "named"}
    assert live("rare") == {"wanted", "assigned", "named", "relayed", "costly"}
    assert solve.facts("wanted", rules=[path], named=[(1, "rare"), (2, "common")]) == {1, 7}
