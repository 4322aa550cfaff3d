"""The lint that holds the folders of rules/ to their layers and exports: python -m tests.support.rule_layers"""

import re
import sys

from whycopy.datalog.library import EXPORTS, load_rules
from whycopy.datalog.rules import RULES_FOLDER, documented_relations

LAYERS = ["schema", "ops", "conflicts", "costs", "safety", "wrong_code", "folds"]
"""The rules of a folder may use only the folders before it."""


def exports(directive, root=RULES_FOLDER):
    """For each folder, the relations that its exports.dl lists after `.output` or `.input`."""
    found = {}
    for path in root.glob(f"*/{EXPORTS}"):
        lists = re.findall(rf"^\.{directive} ([\w, ]*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        found[path.parent.name] = set(re.findall(r"\w+", " ".join(lists)))
    return found


def violations(rules, readable, extensible, documented=()):
    """One line for each fault. `readable` and `extensible` are the `.output` and `.input` lists by folder."""
    folders = {name: relation.file.partition("/")[0] for name, relation in rules.relations.items()}
    used = {clause.file.partition("/")[0] for relation in rules.relations.values() for clause in relation.clauses}
    if strays := sorted({*folders.values(), *used} - set(LAYERS)):
        return [f"rules/{folder}: it has no place in LAYERS" for folder in strays]
    found = [
        f"rules/{folder}/{EXPORTS}: `{name}` is not declared in this folder"
        for lists in (readable, extensible)
        for folder, names in lists.items()
        for name in names
        if folders.get(name) != folder
    ]
    found += [
        f"rules/documented.dl: `{name}` is not exported by rules/{folders[name]}"
        for name in documented
        if name not in readable.get(folders[name], ())
    ]
    for relation in rules.relations.values():
        for clause in relation.clauses:
            here = clause.file.partition("/")[0]
            uses = [(name, readable, "reads", "output") for name in clause.mentions]
            for name, listed, verb, directive in [*uses, (relation.name, extensible, "adds rows to", "input")]:
                there, start = folders[name], f"rules/{clause.file}: it {verb} `{name}`"
                if LAYERS.index(there) > LAYERS.index(here):
                    found.append(f"{start} of rules/{there}, which is a later layer")
                elif there != here and name not in listed.get(there, ()):
                    found.append(f"{start}, which is no `.{directive}` of rules/{there}/{EXPORTS}")
    return sorted(set(found))


if __name__ == "__main__":
    promised = [name for names in documented_relations().values() for name in names]
    sys.exit("\n".join(violations(load_rules(), exports("output"), exports("input"), promised)) or 0)
