"""`np.random`, `RandomState` and `Generator`, which draw the very numbers that NumPy would."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays import seeding  # noqa: F401
from playout.compiler.runtime.arrays.bits import by_mask, fraction, gauss, multiply_add, up_to, words_of
from playout.compiler.runtime.arrays.filling import counted, shape_from
from playout.compiler.runtime.arrays.making import NUMBERS, as_array, classes_of, scalar_named
from playout.compiler.runtime.arrays.views import blank, packed_copy, product, scalar_of, shaped
from playout.compiler.runtime.primitives import (
    Fixed,
    c_math,
    cast,
    changing,
    expanded,
    group,
    hand_over,
    implements,
    is_constant,
    narrow,
    numpy_draw,
    replaces,
    split,
    static,
    word_of,
)
from playout.compiler.runtime.random_numbers import number_of

_INTS = (int, np.integer)
_MOST_FOR_FLOYD = 10000  # from a larger population, `Generator.choice` may sample in another way
_LARGEST_PARAMETER = 1e18  # a little below the largest mean that NumPy's `poisson` accepts
_HAS_SHORT_LONG = np.dtype(np.long).itemsize == 4  # on Windows. `RandomState` draws C's longs
_TOLERANCE = 1e-8  # for the sum of probabilities. NumPy's own is a little wider


def _algorithm(generator: Any) -> str:
    """The name of the bit generator, or an empty string if it is not the default for its class."""
    is_legacy = isinstance(generator, np.random.RandomState)
    name = (
        generator.get_state(legacy=False)["bit_generator"]
        if is_legacy
        else type(generator.bit_generator).__name__
    )
    return name if name == ("MT19937" if is_legacy else "PCG64") else ""


@expanded
def _source(generator: Any) -> Any:
    """The pair `(number, is_pcg)` that the functions of `bits.py` draw from."""
    number = number_of(generator)
    if not is_constant(generator):
        return number, isinstance(generator, np.random.Generator)
    if not (name := static(_algorithm, generator)):
        hand_over("this bit generator")
    return number, name == "PCG64"


def _several(size: Fixed, scalar: Any, draw: Any, source: Fixed, given: Any) -> Any:
    made = blank(scalar, shape_from(size))
    for at in range(product(made.shape_)):
        made.data_[at] = cast(scalar, draw(source, *given))
    return made


@expanded
def _drawn(size: Any, scalar: Any, draw: Any, source: Any, *given: Any) -> Any:
    return draw(source, *given) if size is None else _several(size, scalar, draw, source, given)


@expanded
def _between(source: Any, low: int, most: int) -> int:
    return low + up_to(source, most)


@expanded
def _in_own_type(source: Any, drawn: Any) -> Any:
    """Drawn ints, in the type that this generator gives by default."""
    if _HAS_SHORT_LONG and not source[1] and isinstance(drawn, np.ndarray):
        return drawn.astype(np.int32)
    return drawn


@expanded
def _require_own_type(source: Any, least: int, most: int) -> None:
    """Hand over if `RandomState` would refuse these bounds because C's long cannot hold them."""
    if _HAS_SHORT_LONG and not source[1] and not (least >= -(1 << 31) and most < 1 << 31):
        hand_over()


@expanded
def _integers(source: Any, low: Any, high: Any, size: Any, dtype: Any, endpoint: Any) -> Any:
    start, stop = (0, low) if high is None else (low, high)
    if not isinstance(start, _INTS) or not isinstance(stop, _INTS) or scalar_named(dtype) is not np.int64:
        hand_over("random ints with these arguments")
    most = narrow(stop) - narrow(start) - (0 if endpoint else 1)
    if most < 0:
        hand_over()
    if dtype is int:
        _require_own_type(source, narrow(start), narrow(start) + most)
    drawn = _drawn(size, np.int64, _between, source, narrow(start), narrow(most))
    return _in_own_type(source, drawn) if dtype is int else drawn


@expanded
def _scaled_fraction(source: Any, low: float, width: float) -> float:
    return multiply_add(width, fraction(source), low)


@expanded
def _scaled_gauss(source: Any, mean: float, deviation: float) -> float:
    return multiply_add(deviation, gauss(source), mean)


@expanded
def _real(number: Any) -> float:
    if not isinstance(number, NUMBERS):
        hand_over("a distribution whose parameters are arrays")
    return float(number)


@expanded
def _positive(number: Any, may_be_zero: bool = False) -> float:
    real = _real(number)
    if not (0 < real < _LARGEST_PARAMETER or (may_be_zero and word_of(real) == 0)):
        hand_over()
    return real


def _distribution(name: str) -> Any:
    @expanded
    def draw(source: Any, *parameters: float) -> Any:
        return numpy_draw(name, words_of(source[0]), *parameters)

    return draw


_normal, _exponential, _poisson, _gamma, _beta = map(
    _distribution, ("standard_normal", "standard_exponential", "poisson", "gamma", "beta")
)


@expanded
def _scaled_normal(source: Any, mean: float, deviation: float) -> Any:
    return multiply_add(deviation, _normal(source), mean)


@expanded
def _scaled_exponential(source: Any, scale: float) -> Any:
    return scale * (_exponential(source) if source[1] else -c_math("log", 1.0 - fraction(source)))


def _shuffle(items: Any, source: Fixed) -> None:
    if not isinstance(items, (list, np.ndarray)):
        hand_over("shuffling this sequence")
    for last in range(len(items) - 1, 0, -1):
        other = by_mask(source, last)
        if isinstance(items, np.ndarray) and items.ndim > 1:
            items[last], items[other] = items[other].copy(), items[last].copy()
        else:
            items[last], items[other] = items[other], items[last]


def _permutation(given: Any, source: Fixed) -> Any:
    made = counted(0, max(narrow(given), 0), 1) if isinstance(given, _INTS) else packed_copy(as_array(given))
    _shuffle(made, source)
    is_counted_in_longs = isinstance(given, _INTS) and not isinstance(given, (np.int64, np.uint32, np.uint64))
    return _in_own_type(source, made) if is_counted_in_longs else made


def _by_weight(source: Fixed, limits: Any) -> int:
    drawn, at = fraction(source), 0
    while limits[at] <= drawn:
        at += 1
    return at


def _cumulative_shares(weights: Any, count: int) -> Any:
    shares = as_array(weights, np.float64)
    if shares.ndim != 1 or len(shares) != count or not shares.min() >= 0:
        hand_over()
    limits = shares.cumsum()
    is_coarse = isinstance(weights, np.ndarray) and scalar_of(weights) is np.float32
    if not abs(limits[-1] - 1.0) < (1e-4 if is_coarse else _TOLERANCE):
        hand_over()
    return limits / limits[-1]


def _sample(source: Fixed, count: int, wanted: int) -> Any:
    """`wanted` different ints below `count`, by Floyd's algorithm and then a shuffle, as in NumPy."""
    if count > _MOST_FOR_FLOYD:
        hand_over()
    made = blank(np.int64, (wanted,))
    for at in range(wanted):
        drawn = up_to(source, most := count - wanted + at)
        made[at] = most if at and drawn in made[:at] else drawn
    for last in range(wanted - 1, 0, -1):
        other = up_to(source, last)
        made[last], made[other] = made[other], made[last]
    return made


@expanded
def _places(source: Any, count: int, size: Any, replace: Any, weights: Any) -> Any:
    if replace and weights is None:
        return _drawn(size, np.int64, _between, source, 0, count - 1)
    if replace:
        return _drawn(size, np.int64, _by_weight, source, _cumulative_shares(weights, count))
    if weights is not None:
        hand_over("a weighted choice without replacement")
    shape = (1,) if size is None else shape_from(size)
    if product(shape) > count:
        raise ValueError
    places = _sample(source, count, product(shape)) if source[1] else _permutation(count, source)
    return int(places[0]) if size is None else shaped(places, shape)


def _are_texts(item: Any) -> bool:
    return all(cls in (str, np.str_) for cls in classes_of(item))


def _are_objects(item: Any) -> bool:
    """Whether NumPy would put such items into an array as they are."""
    signs = ("__len__", "__getitem__", "__float__", "__array__", "__array_interface__")
    return not any(name in vars(base) for cls in classes_of(item) for base in cls.__mro__ for name in signs)


@expanded
def _as_numpy_text(text: Any) -> Any:
    text = str(text)
    if text.endswith("\0"):
        hand_over()
    return cast(np.str_, text) if len(text) < 2 else group(np.str_, _value_=text)


def _choice(given: Any, source: Fixed, size: Fixed, replace: Fixed, weights: Any) -> Any:
    if size is None and isinstance(given, (list, tuple)):
        if not given:
            raise ValueError
        # One word or one object can be picked without the array that would hold them.
        if static(_are_texts, given[changing(0)]):
            return _as_numpy_text(given[_places(source, len(given), None, replace, weights)])
        if static(_are_objects, given[changing(0)]):
            return given[_places(source, len(given), None, replace, weights)]
    items = None if isinstance(given, _INTS) else as_array(given)
    count = narrow(given) if items is None else len(items)
    if count <= 0 or (items is not None and items.ndim > 1 and not source[1]):
        hand_over()
    _require_own_type(source, 0, count - 1)
    places = _places(source, count, size, replace, weights)
    return _in_own_type(source, places) if items is None else items[places]


class _Draws:
    @expanded
    def random(self, size: Any = None) -> Any:
        return _drawn(size, np.float64, fraction, _source(self))

    @expanded
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        source, width = _source(self), _real(high) - _real(low)
        if width - width != 0 or (source[1] and width < 0):
            hand_over()
        return _drawn(size, np.float64, _scaled_fraction, source, _real(low), width)

    @expanded
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return _drawn(size, np.float64, _scaled_exponential, _source(self), _positive(scale, True))

    @expanded
    def choice(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        return split(_choice, a, _source(self), size, replace, p)

    @expanded
    def shuffle(self, x: Any) -> None:
        split(_shuffle, x, _source(self))

    @expanded
    def permutation(self, x: Any) -> Any:
        return split(_permutation, x, _source(self))


@implements(np.random.RandomState)
class RandomState(_Draws):
    random_sample = _Draws.random

    @expanded
    def rand(self, *shape: Any) -> Any:
        return self.random(shape or None)

    @expanded
    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        drawn = _integers(_source(self), low, high, size, dtype, False)
        return drawn if dtype is int else np.int64(drawn)

    @expanded
    def standard_normal(self, size: Any = None) -> Any:
        return _drawn(size, np.float64, gauss, _source(self))

    @expanded
    def randn(self, *shape: Any) -> Any:
        return self.standard_normal(shape or None)

    @expanded
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if not _real(scale) > 0:
            hand_over()
        return _drawn(size, np.float64, _scaled_gauss, _source(self), _real(loc), _real(scale))


@implements(np.random.Generator)
class Generator(_Draws):
    @expanded
    def standard_normal(self, size: Any = None) -> Any:
        return _drawn(size, np.float64, _normal, _source(self))

    @expanded
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return _drawn(size, np.float64, _scaled_normal, _source(self), _real(loc), _positive(scale, True))

    @expanded
    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        return _drawn(size, np.int64, _poisson, _source(self), _positive(lam, True))

    @expanded
    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
        return _drawn(size, np.float64, _gamma, _source(self), _positive(shape), _positive(scale))

    @expanded
    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        return _drawn(size, np.float64, _beta, _source(self), _positive(a), _positive(b))

    @expanded
    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = False
    ) -> Any:
        drawn = _integers(_source(self), low, high, size, dtype, endpoint)
        return drawn if dtype is int else np.int64(drawn)


@replaces(np.random.ranf, np.random.sample)
@expanded
def _ranf(size: Any = None) -> Any:
    return np.random.random_sample(size)
