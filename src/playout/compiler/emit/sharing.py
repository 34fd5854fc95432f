"""A playout lists each position's moves once, even if `is_over` and `moves` both ask for them.

`return not self.moves()` is how many games find their end, and it doubles the cost of a move. So if both
call one method, and nothing changes in between, the first call keeps its result for the second.
"""

from playout.compiler.emit import records
from playout.compiler.emit.builder import Value
from playout.compiler.emit.effects import leaves_alone, written
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.unit import Effects, Unit, Version
from playout.compiler.emit.writer import Arrival, Writer
from playout.compiler.infer.kinds import INT, HeapKind, reachable_from
from playout.compiler.runtime import primitives
from playout.compiler.runtime.primitives import Asking


def find_shared(unit: Unit) -> Version | None:
    """The method whose result can be kept, once inference has settled."""
    asks_all = len(unit.questions) >= len(Asking) - 1  # all but `NOTHING`
    if not asks_all or type(unit.position) is not HeapKind:
        return None
    ending, turn, listing = (unit.questions[one] for one in (Asking.IS_OVER, Asking.PLAYER, Asking.MOVES))
    candidates = {*ending.called()}
    shared = next((one for one in listing.called() if one in candidates and _makes_object(unit, one)), None)
    every = [effects for question in unit.questions.values() for effects in question.with_callees()]
    if shared is None or not leaves_alone(every, unit.position):
        return None
    meanwhile = ending.with_callees(without=shared) + turn.with_callees(without=shared)
    return shared if written(meanwhile).isdisjoint(reachable_from(shared.result.kind)) else None


def _makes_object(unit: Unit, version: Version) -> bool:
    result = version.result.kind
    is_method = version.source.is_users and version.arguments == (unit.position,)
    return is_method and type(result) is HeapKind and result.facts.is_made


@intrinsic(primitives.ask)
def _ask(w: Writer, given: Value, function: Value, game: Value) -> Value:
    question, outer = known(w, given), w.effects
    w.effects = outer if w.unit.is_final else w.unit.questions.setdefault(question, Effects())
    try:
        if question is Asking.IS_OVER:
            _forget(w)
        _store(w, "asking", question.value)
        answer = w.call(function, game)
        _store(w, "asking", Asking.NOTHING.value)
        return answer
    finally:
        w.effects = outer


@intrinsic(primitives.forget_answers)
def _forget(w: Writer) -> Value:
    _store(w, "asking", Asking.NOTHING.value)
    _store(w, "kept", 0)
    return w.constant(None)


def take_kept(w: Writer, game: Value) -> Arrival:
    """At the start of the shared method: the way out with the kept result. The current block goes on."""
    kept = records.load_own(w, "kept")
    is_there = w.compute("and", "i1", _is_asked(w, Asking.MOVES, game), w.compare("ne", "i64", kept, 0))
    w.block, body = w.fork(is_there)
    _store(w, "kept", 0)  # `moves` may change it
    way_out = w.block, [Value(w.version.result.kind, w.from_words([kept], "ptr"))]
    w.block = body
    return way_out


def keep(w: Writer, game: Value, result: Value) -> None:
    word = w.words(result.part, "ptr")[0]
    _store(w, "kept", w.select(_is_asked(w, Asking.IS_OVER, game), "i64", word, records.load_own(w, "kept")))


def _is_asked(w: Writer, question: Asking, game: Value) -> str:
    """Whether the playout is asking that, and of this very position."""
    is_ours = w.compare("eq", "i64", w.words(game.part, "ptr")[0], records.load_own(w, "heap"))
    is_now = w.compare("eq", "i64", records.load_own(w, "asking"), question.value)
    return w.compute("and", "i1", is_ours, is_now)


def _store(w: Writer, field: str, word: int | str) -> None:
    if w.unit.shared:
        records.store(w, w.call(primitives.context), field, Value(INT, str(word)))
