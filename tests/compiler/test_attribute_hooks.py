"""Attributes that are reached through special methods, descriptors and `__dict__`."""

from differential import compare

TOP = """
class Resetting:
    def __set__(self, owner, value):
        fields = owner.__dict__
        fields["links"] = value
        for stale in ["total", "never set"]:
            if stale in fields:
                del fields[stale]

class Graph:
    links = Resetting()
    def __init__(self, links):
        self.total = 1
        self.links = links

class Proxy:
    def __init__(self, inner):
        self._inner = inner
    def __getattr__(self, name):
        return getattr(object.__getattribute__(self, "_inner"), name)
    def __delattr__(self, name):
        delattr(self._inner, name)

class Doubling:
    def __init__(self, size):
        self.size = size
    def __getattribute__(self, name):
        return 2 * super().__getattribute__(name)

class Piles:
    def __init__(self):
        self.red_pile, self.blue_pile = [], [Graph(0)]
"""


def test_hooks_and_descriptors():
    body = """
        graph, piles = Graph([m]), self.piles
        piles.__getattribute__(("red", "blue")[m % 2] + "_pile").extend([graph] * m)
        proxy = Proxy(graph)
        graph.__setattr__("spare", m)
        vars(graph).setdefault("kept", [m])
        seen = hasattr(proxy, "spare"), getattr(proxy, "total", None), proxy.links
        del proxy.spare
        sizes = Doubling(m).size, hasattr(Doubling(m), "other")
        return seen, sizes, hasattr(proxy, "spare"), vars(graph).pop("kept"), vars(graph).pop("kept", 0)
    """
    assert compare(body, "self.piles = Piles()", TOP) == ([], 0, 0)


def test_a_library_that_returns_a_list_of_the_position_leaves_it_whole():
    """The result's kind knows only an empty list, whose layout is not that of the position's."""
    body = """
        pile = inspect.getattr_static(self.piles, ("red_pile", "blue_pile")[m % 2])
        pile.extend([Graph(m)] * 3)
        return len(self.piles.red_pile), len(self.piles.blue_pile)
    """
    assert compare(body, "self.piles = Piles()", f"import inspect\n{TOP}").raised == 0


def test_a_method_of_each_class_is_called_on_its_own_objects():
    classes = [
        f"class C{n}({f'C{n - 1}' if n % 3 else 'Base'}):\n def act(self, m): return super().act(m) + {n}"
        for n in range(20)
    ]
    top = "class Base:\n    def act(self, m):\n        return m * self.size\n    size = 2\n" + "\n".join(
        classes
    )
    body = """
        acts = [card.act for card in self.cards] + [super(C4, self.cards[4]).act]
        return [act(m) for act in acts]
    """
    setup = "self.cards = [globals()[f'C{n}']() for n in range(20)]"
    assert compare(body, setup, top) == ([], 0, 0)
