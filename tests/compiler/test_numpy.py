"""NumPy in compiled code gives the interpreter's answers, to the last bit."""

import ctypes

import pytest
from differential import compare, native, probe

from playout.compiler.runtime.arrays import bits
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled.rules import CompiledRules

TOP = """
import copy, enum
import numpy as np

TABLE = np.arange(24).reshape(2, 3, 4) * 7 % 11
NOISE = np.random.default_rng(1).normal(size=(20, 15))

class Tile(enum.IntEnum):
    BLUE = 0
    RED = 2

def bits(number):
    return int(float(number) * 2.0**52)

def exact(numbers):
    return hash(tuple([float(number) for number in numbers.flat]))
"""
SETUP = """
self.board = np.array([[1, 0, -1, 2], [0, 3, 0, -2], [5, 0, 1, 1]], np.int8)
self.line = np.array([4, 0, 9, 2, 2, 7])
self.real = np.array([[0.5, -1.25, 3.0], [2.0, 0.0, -0.75]])
"""
NAMES = "b, v, f = self.board, self.line, self.real\n"

EXPRESSIONS = {
    "items": """
        b[m % 3, -1]; b[1][m % 4]; v[-m]; b[Tile.RED, v[3]]; TABLE[1, m % 3, 2]; TABLE.shape; b.size; b.ndim
        len(b); b[tuple(v[3:5])]; b[tuple([1] * (2 + m // 9))]; b.flat[m]; b.T.flat[m]; b.item(m)
        b.item(1, 2); b.tolist(); b.dtype == np.int8; f.dtype != int; np.iinfo(b.dtype).max; m in b
        [4, 0] in v[:2]; bool(v[m : m + 1]); [x for x in b.T.flat]; [*reversed(v)]; [*np.ndenumerate(f)]
        [*np.ndindex(2, m)]; tuple(v); hash(v[m])
    """,
    "views": """
        b[m % 3]; b[:, m % 4]; v[m:]; v[::-2]; b[1:m, ::-1]; b[None, ..., 1]; TABLE[..., m % 4]; v[m:2]; b.T
        b.reshape(2, -1); b.T.reshape(-1); v[::2].reshape(3, 1); b.ravel(); b[:, 1:].flatten(); b[:, None]
        TABLE.transpose(1, 2, 0); TABLE.swapaxes(0, m % 3); np.expand_dims(b, m % 3)
    """,
    "picking": """
        b[b > m]; v[[0, m, -1]]; b[[0, 2], [1, m % 4]]; b[:, [3, 0]]; TABLE[[1, 0], :, [2, 3]]; v[b % 6]
        TABLE[:, b > 0]; b[v[:3] > m]; v[[x for x in range(m)]]; b[np.where(b == 0)]; TABLE[0, :, [1, 2]]
    """,
    "making": """
        np.zeros((m, 2)); np.ones(3, bool); np.full((2, 2), m); np.full(2, 0.5, "float32")
        np.zeros_like(b.T); np.array([[m, 1], [2, 3]]); np.array((m, 0.5)); np.array([v, v])
        np.array([True, m > 2]); np.array([]); np.array([x for x in range(m)], np.uint8)
        np.asarray(b, float); np.arange(m); np.arange(9, m, -2, np.int8); np.eye(3, k=m - 3, dtype=int)
        np.int8(m); np.uint8(v[2] * 50); np.float32(0.1); np.int_(f); b.astype(bool); np.copy(b.T)
        copy.copy(b); copy.deepcopy(v); np.full_like(v, 2.5); np.array(range(1, m + 2))
    """,
    "operators": """
        b + m; 100 * b; b - v[:4]; b / 2; v // (m - 2); v % 3; b == 0; 1 < b; ~(b > 0) & (b != -1); -b
        abs(b); v**2; f**2; 1 << v; b[:, :1] * v; v + [1, 2, 3, 4, 5, m]; v[1] - v; b + Tile.RED
        b[0, 0] * Tile.RED; b.T + 1; f * True
    """,
    "ufuncs": """
        np.maximum(b, m); np.minimum(m, 2.5); np.sign(f); np.sign(m - 2); np.abs(m - 3); np.sqrt(v)
        np.floor(f); np.logical_and(b, m); np.logical_not(v); np.add(m, 1); np.clip(b, -1, m)
        np.clip(m, 1, 3); np.isnan(f); np.where(b > 0, b, -m); np.where(v, 1, 0.5)
        np.array_equal(v[3:5], [m, 2]); np.round(f); np.outer(v, f); np.diff(b, axis=0); np.less(m, 2.5)
        v[m].item(); round(f[0, 1]); v[m].astype(np.int8); (v[m] > 2).any(); range(v[m])[:1]
    """,
    "reductions": """
        b.sum(); np.sum(b, m % 2); (b > 0).sum(axis=-1, keepdims=True); TABLE.sum(axis=(0, 2)); b.any(0)
        np.all(v); b.max(); np.min(f, axis=1); b.argmax(); np.argmin(b, 0); v[2:].prod(); b.mean()
        f.mean(axis=0); np.sum([m, 2]); np.count_nonzero(b); np.count_nonzero(b, axis=1); b.cumsum()
        np.cumsum(b, 0); f[:, ::2].sum(); np.any(m > 2); b @ v[:4]; np.dot(v, v); b.T @ b; b[:0].sum(axis=0)
    """,
    "sums of floats": """
        bits(NOISE.sum()); bits(NOISE[m].sum()); bits(NOISE[:, m].sum()); bits(NOISE.sum(0)[m])
        bits(NOISE.sum(1)[m]); bits(NOISE.T.sum()); bits((NOISE.T * 3).sum())
        bits(NOISE.astype(np.float32).mean()); bits(NOISE[m:].mean()); bits(NOISE[m, ::-1].sum())
        bits(np.var(NOISE[m:], axis=0)[1]); bits(NOISE[m].astype(np.float32).std()); bits(np.var(v))
        bits(np.float32(NOISE[m, 1] + 9) ** 2); bits(np.float32(m + 0.3) ** 1.7)
    """,
    "products": """
        exact(NOISE @ NOISE[m]); exact(NOISE[m:].T @ NOISE[m:]); exact(NOISE.dot(NOISE.T.copy()))
        bits(NOISE[m] @ NOISE[1]); exact(NOISE[m].dot(NOISE[:15])); exact(np.dot(NOISE[:, :3].copy(), f[0]))
        exact(NOISE[:, :2].copy() @ [m, 3]); exact(NOISE[m] @ NOISE.T); np.kron(b, f); f[:, :1] @ f[:1]
        bits(np.linalg.norm(NOISE[m:])); bits(np.linalg.norm(v[m:])); bits(np.linalg.norm(NOISE[:, m], 1))
        exact(np.linalg.norm(NOISE, axis=m % 2)); b[np.s_[1:, m % 4]]
    """,
    "functions of floats": """
        exact(np.exp(NOISE * m)); exact(np.log(abs(NOISE[::-1, m]))); exact(np.sin(NOISE.T * 10**m))
        exact(np.tanh(NOISE.astype(np.float32))); exact(np.arctan2(NOISE, m)); exact(np.log2(v + 1))
        exact(np.hypot(NOISE, NOISE[m])); exact(np.array([np.exp(x) + np.cos(x) for x in NOISE.flat]))
        exact(np.log1p(NOISE[m] ** 2)); bits(np.deg2rad(m)); bits(np.log(m + 0.5))
    """,
    "arranging": """
        np.flip(b); np.fliplr(b); np.flipud(b); np.rot90(b, m); np.diag(b, m - 3); np.diag(v[:2], 1)
        b[::-1].trace(); np.roll(b, m); np.roll(b, -m, axis=1); np.concatenate([v, v[:m]])
        np.concatenate((b, f[:, :1] * b[0])); np.stack([b, b], axis=-1); np.vstack((v, v))
        np.dstack((b, b > m)); np.dstack([v, v]); np.stack([v, v], out=np.ones((2, len(v))))
        np.hstack((b, b)); np.append(v, m); np.delete(v, m); v.repeat(2); np.pad(b, m, constant_values=-1)
    """,
    "searching": """
        np.argwhere(b > m); np.nonzero(TABLE > 8); np.flatnonzero(b); np.sort(v); np.sort(b, 0)
        np.argsort(f[0]); np.argsort(v, kind="stable"); np.unique(b, return_counts=True); np.bincount(v)
        b.take([1, m]); np.isin(b, (1, m)); np.unravel_index(m, b.shape)
    """,
    "composed": """
        np.tile(v, m); np.tile(b[:, ::2], (2, 1, m)); np.insert(b, m - 2, 2.5); np.triu(b, m - 2); np.tril(f)
        np.squeeze(TABLE[:1, :, :1]); b[:1].squeeze(0); np.moveaxis(TABLE, 0, -1); np.atleast_2d(m)
        np.searchsorted(np.sort(v), m); np.sort(v).searchsorted(m / 2, "right"); np.ndim(b); np.isscalar(m)
        np.isclose(f * m, 1.5); np.allclose(v, v + 10.0**-m); np.isclose(m, np.inf); np.isscalar(v)
        np.ravel_multi_index((m % 3, 2), b.shape); np.ascontiguousarray(b.T); np.shares_memory(b, v)
        np.convolve(v, [1] * (m + 3), "same"); np.convolve(b[0], v[: m + 1], "valid"); np.convolve(v, b[2])
        np.unpackbits(b.astype(np.uint8)); np.logical_or.reduce([v > m, v == 0]); np.maximum.reduce(b, 1)
        np.bitwise_xor.reduce(v[: m + 1]); np.add.reduce(b); np.copyto(v, v[m : m + 1])
        np.dstack((b, b > m, TABLE.transpose(1, 2, 0).copy()[:, :, m:])); np.dstack([v, v])
        np.append(v if m % 2 else f[0], [0.5, 1][m // 3])
        np.hstack((v if m % 2 else b[0], f[0] if m > 2 else v))
    """,
}


def expressions_in(text):
    return [one.strip() for row in text.strip().splitlines() for one in row.split(";")]


def results_of(expressions):
    return NAMES + "".join(f"self.result{at} = {one}\n" for at, one in enumerate(expressions))


@pytest.mark.parametrize("topic", EXPRESSIONS)
def test_expressions(topic):
    body = results_of(expressions_in(EXPRESSIONS[topic]))
    assert compare(body, SETUP, TOP) == ([], 0, 0)


def test_assignments():
    body = """
b[0, m % 4] = m; b[1] = 7; b[:, 0] = [1, m, 3]; b[b == 1] = -m; b[[0, 2], [1, 3]] = v[:2]; b[2, 2] = 2.9
v[1:] = v[:-1]; v[1:] += v[:-1]; v[::-1] = v; v[[0, 0, m]] += 1; f *= 2; f[:, [0, 2]] = [m, 1]
f.T[1].fill(m); b.flat[m] = True; b.ravel()[3] = 9; b.T.ravel()[0] = 50; b[:3, 1] = b[1, :3]; v[2:].sort()
turned = b.T + 1; turned.ravel()[0] = 99
return turned
"""
    assert compare(NAMES + body, SETUP, TOP) == ([], 0, 0)


LETTERS = """
self.board = np.full((3, 3), " ")
self.board[0], self.board[1, 1] = "X", "♞"
self.mark, self.line, self.real = self.board[0, 0], np.array(list("O.XO.X")), np.array(["word"])[0]
"""


def test_arrays_of_letters():
    expressions = """
        b.__setitem__((2, m % 3), v[m]); b.__setitem__(b == "X", "XO"[m % 2]); b == v[m]; "X" != b; v[m]
        b[1, 1] + v[m]; v[m] == "X"; "".join(v[m:]); np.argwhere(b == " "); "O" in b; v[m] in "XO"; b.tolist()
        np.all(b == b[0], axis=1); np.diag(np.fliplr(b)); {"X": 1, "O": 2}.get(v[m]); v[m].lower(); str(v[m])
        f"{v[m]}{b[1, 1]:>3}"; np.zeros((2, m), str); np.array([["a", v[m]]] * 2); np.rot90(b); ord(v[m])
        np.where(b == " ", ".", b); np.sort(v); np.concatenate([v, b[0]]); np.zeros_like(v); len(set(v[m:]))
        bool(np.empty(1, "U1")[0]); np.count_nonzero(b == self.mark); b.copy(); list(v).count("O"); v[m] < "P"
    """
    assert compare(results_of(expressions_in(expressions)), LETTERS, TOP) == ([], 0, 0)


def test_what_letters_cannot_do_is_left_to_numpy():
    others = """
        v.__setitem__(0, "ab"); v.__setitem__(0, 7); np.full(2, "ab"); np.array(["a", 1]); v + "x"; v == "OX"
        v.max(); v.sum(); v @ v; v == 1; np.pad(v, 1); np.diag(v); v.astype(bool); np.arange(11).astype(str)
        repr(v[0]); f + v[0]; str(f); np.ones(2, str); v.cumsum(); np.triu(b); np.unique(v); v.any(); v.mean()
    """
    others = expressions_in(others)
    body = NAMES + "".join(f"if m == {at}: return {one}\n" for at, one in enumerate(others))
    assert compare(body, LETTERS, TOP, inputs=len(others)).raised >= 4


def test_an_array_that_is_added_to_a_list_gives_an_array():
    native("items = [1] * 6\nitems += self.line\nreturn items", SETUP, TOP)


def test_what_is_left_to_numpy_is_still_right():
    outcome = compare(
        results_of(["np.sinc(f)", "b == None", "np.argsort(v)", "NOISE @ NOISE[:15, m]"]), SETUP, TOP
    )
    assert outcome.library_calls and not outcome.handed_over


def test_a_change_to_a_constant_array_is_noticed():
    state = probe("return TABLE.shape[0]", SETUP, TOP)
    reads = CompiledRules(state, traits_of(state), Objective()).build.unit.world.reads
    assert reads.still_hold()
    state.function.__globals__["TABLE"][0, 0, 0] += 1
    assert not reads.still_hold()


def test_what_numpy_refuses_is_refused():
    mistakes = """
        b[3, 0]; b + v; b + 200; bool(v); v[[6]]; v[f[0]]; v[:0].max(); b.reshape(5); b[v > 0]; b.sum(2)
        v[1, 1]; np.array([[1], [2, m]]); np.zeros(-m); v.__iadd__(0.5); b.fill(300); v[0.5]
        (v > 0) - (v > 1)
    """
    mistakes = expressions_in(mistakes)
    body = NAMES + "".join(f"if m == {at}: return {one}\n" for at, one in enumerate(mistakes))
    assert compare(body, SETUP, TOP, inputs=len(mistakes)).raised == len(mistakes)


def test_an_index_error_can_be_caught():
    native(NAMES + "try:\n    return b[m, m]\nexcept IndexError:\n    return -1", SETUP, TOP)


SHARED_DRAWS = """
    g.random(); g.random((2, m)); g.uniform(-1, m); g.choice(m + 1); g.choice(v); g.choice([3, 5, m], 4)
    g.choice(6, 3, replace=False); g.choice(v, replace=False); g.choice(3, p=[0.2, 0.0, 0.8])
    g.permutation(m); g.choice([1.5, 2], (2, 2), p=np.array([0.5, 0.5])); g.permutation(b); g.shuffle(v)
    g.shuffle(self.cards); [bits(x) for x in g.random(700)][-3:]; exact(g.exponential(m, 99))
"""
OWN_DRAWS = {
    "np.random": """
        g.rand(); g.rand(2); g.randint(m + 1); g.randint(-5, 1 << 40, 3, np.int64); bits(g.randn())
        g.normal(m, 2, 4); g.choice(5, 2); g.permutation(np.int64(4))
    """,
    "np.random.RandomState(1)": "g.randint(1, 7, size=(2, 2)); g.randint(9, dtype=np.int64)",
    "np.random.default_rng(1)": """
        g.integers(m + 1); g.integers(1, 6, 5, endpoint=True); g.integers(3 << 30, size=20); g.choice(b)
        g.integers(3 << 60, size=20); g.integers(1 << 32); exact(g.normal(m, 0.5, 3000)); g.standard_normal()
        g.poisson(m * 7, 9); g.poisson(); bits(g.gamma(m + 0.5, 2)); exact(g.beta(0.5, m + 1, 9))
    """,
}


@pytest.mark.parametrize("generator", OWN_DRAWS)
def test_random_numbers(generator):
    body = results_of(expressions_in(OWN_DRAWS[generator]) + expressions_in(SHARED_DRAWS))
    setup, top = f"{SETUP}self.cards = [*range(9)]", f"{TOP}g = {generator}\n"
    assert compare(body, setup, top, stochastic=True) == ([], 0, 0)


def test_draws_are_rounded_as_this_numpy_rounds_them(monkeypatch, cold):
    body, top = "return exact(g.uniform(-1, 2.3, 50))", f"{TOP}g = np.random.default_rng(1)"
    assert compare(body, top=top, stochastic=True) == ([], 0, 0)
    monkeypatch.setattr(bits, "NUMPY_FUSES", not bits.NUMPY_FUSES)
    with pytest.raises(AssertionError, match="interpreted"):
        compare(body, top=top, stochastic=True)


def test_randint_is_limited_to_a_c_long():
    outcome = compare("return np.random.randint(1 << 29 + m)", top=TOP, stochastic=True)
    assert outcome == ([], 0, 3 if ctypes.sizeof(ctypes.c_long) == 4 else 0)


def test_windows_bytes_and_decimals():
    body = """
        b = np.arange(20).reshape(4, 5) * (m - 2)
        x, window = b / 7 + 0.005, np.lib.stride_tricks.sliding_window_view
        self.v0 = window(b[1], 3).sum(1), window(b, (2, 3)).sum(axis=(2, 3)), window(b.T, 2, axis=-1).ravel()
        self.v1 = (window(b, 3, axis=0) > 0).all(-1), (window(b, (2, 2)) + 1).ravel()
        self.v2 = b.tobytes(), b.T.astype(np.int8).tobytes(), (b > 0).tobytes()
        self.v4 = x.astype(np.float32).tobytes(), window(b, (4, 1))[0, m % 5]
        self.v3 = x.round(2).tobytes(), np.round(x, 9).tobytes(), np.round(m * 0.335, 2), round(x[1, 1], 1)
    """
    assert compare(body, top=TOP) == ([], 0, 0)
