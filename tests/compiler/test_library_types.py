"""Types and idioms of the standard library that published engines lean on."""

from differential import compare, native


def test_bytes_to_and_from_ints_and_text():
    body = """
        data = (m * 5000 - 9000).to_bytes(2, "little", signed=True) + str(m).encode() * 2
        try:
            small = (m * 60).to_bytes()
        except OverflowError:
            small = None
        numbers = int.from_bytes(data, "big"), int.from_bytes(data[:2], byteorder="little", signed=True)
        return data, small, numbers, data[2:].decode(), 51 in data, data.count(b"4"), data.find(b"2", 1)
    """
    assert compare(body) == ([], 0, 0)


CONTAINERS = """
import collections, copy

class Pile(collections.UserList):
    def top(self):
        return self[-1]

class Stock(collections.UserDict):
    def __missing__(self, key):
        return 0
"""


def test_containers_written_in_python():
    body = """
        self.pile.append(m)
        self.stock[m % 2] += 3
        rules = collections.ChainMap({}, {"hand": 5, m: 1})
        rules["hand"] += m
        piles = self.pile[1:] + [7], copy.copy(self.pile), copy.deepcopy(self.pile), self.pile.top()
        stocks = Stock({m: 1}, a=2), sorted(self.stock.items())
        return piles, stocks, rules["hand"], rules.get(2), list(self.pile)
    """
    assert compare(body, "self.pile, self.stock = Pile([1, 2]), Stock({0: 1})", CONTAINERS) == ([], 0, 0)


NAMES = """
import enum, logging, sys, types, numpy as np

class Suit(enum.Enum):
    RED, BLACK = 1, 2

class Costs:
    ROAD, CITY = 2, 5

effects = types.ModuleType("effects")
effects.do_gain, effects.do_lose, effects.unused = (lambda n: n + 1), (lambda n: n - 1), print
"""


def test_a_class_or_a_module_is_asked_by_name():
    body = """
        logging.getLogger("dealer").debug("dealt %d", m)
        logging.getLogger().log(logging.DEBUG, "dealt")
        with np.errstate(divide="ignore"):
            suit, cost = getattr(Suit, ("RED", "BLACK")[m % 2]), getattr(Costs, ("ROAD", "CITY")[m // 3])
        return suit, getattr(effects, "do_" + ("gain", "lose")[m % 2])(cost)
    """
    assert compare(body, top=NAMES) == ([], 0, 0)


def test_copying_by_pickle():
    body = """
        twin = pickle.loads(pickle.dumps(self.roads, protocol=-1))
        twin[0].append({m})
        return twin, twin[1][0] is twin[2][0]
    """
    setup = "self.roads = collections.defaultdict(list, {1: [road := {4, 9}], 2: [road]})"
    native(body, setup, "import collections, pickle")


SWITCH = """
def edges(count, data=False):
    return [(n, {"weight": n}) if data else n for n in range(count)]

def size_of(holder):
    try:
        return len(holder.nodes)
    except AttributeError:
        return -1
"""


def test_a_switch_keeps_results_apart_and_any_value_may_lack_an_attribute():
    """`np.array` needs the list to hold nothing but numbers."""
    body = "return np.array(edges(m + 1)), edges(m, data=True), size_of(lambda: m), size_of(m), size_of([m])"
    assert compare(body, top=f"import numpy as np\n{SWITCH}") == ([], 0, 0)
