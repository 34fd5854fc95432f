"""Numbers and containers mean in machine code what they do in the interpreter."""

import pytest
from differential import native

CASES = {
    "mixed kinds": (
        """
        x = [None, 1, 2.5, "a", (1, 2), True][m]
        self.cells[m % 3] = x
        y = x or 0
        numbers = [v + 1 for v in self.cells if isinstance(v, (int, float))]
        box = [[1, 2], {0: 1, 1: m}, {m}][m % 3]
        numbers += [box.pop(*[0] * (m % 3 == 1)), box.copy(), [m, True][m & 1].bit_length()]
        return (
            x is None, x == 1, y, x and 3, numbers, self.cells.count(None), 1 < m <= 3 != x,
            isinstance(x, int | str),
        )
        """,
        "self.cells = [None, None, 0]",
    ),
    "aliasing": (
        """
        rows = [[0] * 2] * 2
        rows[0][1] = m
        a = b = self.row
        a += [m]
        b = b + [1]
        t = (a, b)
        t[m & 1].append(9)
        self.same[0], i = 5, 0
        i, b[i] = 1, 7
        made = []
        for k in range(3):
            last = [k]
            made.append(last)
        return rows, t, a is self.same, a is b, made, last
        """,
        "self.row = self.same = [1]",
    ),
    "lists": (
        """
        a = list(range(8))
        a[1:m] = [9, 9]
        del a[::m + 2]
        a.insert(-m, 3)
        a.remove(3)
        a.extend(a)
        b = a[::-1]
        b.sort(key=lambda v: v % 3, reverse=m > 2)
        c = [(i * 37 + m) % 11 for i in range(50)]
        for v in a:
            if v == 9:
                a.remove(v)
        return (
            a, b, a.pop(), a.pop(0), a.index(a[-1]), a < b, sorted(c), a[-m:], [*reversed(a)], min(c),
            2 * a[:m],
        )
        """,
    ),
    "tuples": (
        """
        t = ()
        for i in range(m):
            t += (i,)
        u = t[:1] + (5,) + t[2:]
        nested = ()
        for i in range(m):
            nested = (i, nested)
        return (
            t, u, t < u, hash(u), u.index(5), (*t, *u), t * 2, t == (0, 1), tuple(zip(t, u)), nested, u[::-1],
        )
        """,
    ),
    "dicts": (
        """
        d = {i * 7 % 20: i for i in range(m * 4)}
        d.pop(7, None)
        d[7] = d.get(14, -1)
        d.setdefault(1.0, 5)
        self.d[m, m] = self.d.pop((0, 0))
        e = {**d, "k": None} | dict(a=1)
        for key in list(d):
            if key % 3 == 0:
                del d[key]
        last = e.popitem()
        return (
            d, e, last, [*d.items()], max(d, key=d.get), d == e, dict(zip("ab", (m, 2))), sorted(d.values()),
            dict.fromkeys(d),
        )
        """,
        "self.d = {(0, 0): [1], (1, 1): []}",
    ),
    "the order of sets": (
        """
        a, b = {i * 37 % 101 - 9 for i in range(m * 5)}, {8, 64, 16, 28, -1, 0, 65}
        pairs = {(i, m) for i in range(7)} | self.pairs
        a.discard(28)
        a.add(1 << 40)
        made = [
            b | b, frozenset(frozenset([*a])), frozenset([*a]).copy(), a | b, a & b, a - b, b - a, a ^ b,
            set(b), frozenset(a), {m, 8, 16}, {*b, m},
        ]
        b ^= a
        b -= {0}
        return (
            [[*one] for one in made], [*pairs], b.pop(), [*b], a <= b, m in {1, 2}, hash(frozenset(a)),
            [*{0.5, m, 1.0}],
        )
        """,
        "self.pairs = {(9, 9), (3, 1)}",
    ),
    "ints": (
        """
        n = m - 3
        signs = n // 2, n % 4, 7 // (n or 5), 7 % (n or -5), n >> 1, ~n, n**3, 2**n, n / 4, abs(n), -n << 3
        return (
            signs, True + True, (m > 1) & (m < 4), round(n / 2), int(n * 0.7), n.bit_length(), pow(m, 9, 7),
            +(m > 2),
        )
        """,
    ),
    "bitboards": (
        """
        board = self.board | 1 << 58 + m
        lowest = board & -board
        north = board << 8 & FULL
        self.board = board ^ lowest
        self.files = {1 << 8 * v for v in (1, 2)} | {v * 8 + len(self.files) for v in (1, 2)}
        return (
            north, ~board & FULL, board.bit_count(), lowest.bit_length(), board >> 60, {board: 1},
            board % 1000, 1 << 20 * m,
        )
        """,
        "self.board, self.files = 0x8100000000000081, {0}",
        "FULL = (1 << 64) - 1",
    ),
    "hashes with masks": (
        """
        h = 0xCBF29CE484222325
        for v in range(m + 1):
            h = (h ^ v) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
        x = (m + 1) * 6364136223846793005 + 1442695040888963407 & (1 << 64) - 1
        x ^= x << 13 & (1 << 64) - 1
        return h, x, (h * 31 + x) % (10**9 + 7), (m * 1103515245 + 12345) % 2**31, hash(h), 3 ** (m * 10)
        """,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_runs_natively(name):
    native(*CASES[name])
