"""The difference of two of ELK's classifications, as Taxonomy.java gives them."""

from owlembed.logic.terms import NOTHING, SUBCLASS, THING


def classification(taxonomy, path):
    """class -> (its equivalent and direct superclasses, all that it is under). Empty if inconsistent."""
    return {
        cls: ({*same.split(), *direct.split()}, {*same.split(), *above.split()})
        for cls, same, direct, above in taxonomy.ask("list", path)
    }


def only_in(side, other):
    """The direct subsumptions between named classes of one classification that the other does not entail."""
    found = set()
    for cls, (direct, above) in side.items() if other else ():
        entailed = other.get(cls, other[THING])[1] | {cls}
        if cls != THING and NOTHING not in above | entailed:
            found |= {(SUBCLASS, cls, parent) for parent in direct - entailed}
    return found
