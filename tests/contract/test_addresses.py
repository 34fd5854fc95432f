"""What is tied to one very object cannot follow it into a copy, and is refused unless it is harmless."""

import weakref

import pytest
from toys import best_score

import playout


class Piece:
    def __init__(self, worth=0):
        self.worth = worth


KING = Piece()
WORTH = {id(KING): 5}


class Picks(playout.Game):
    players = 1

    def __init__(self):
        self.pieces, self.turns, self.total = [Piece(1), Piece(2)], 0, 0
        self.set_up(self.pieces[1])

    def set_up(self, piece):
        pass

    def moves(self):
        return [0, 1]

    def play(self, move):
        self.total += self.gain(self.pieces[move])
        self.turns += 1

    def is_over(self):
        return self.turns == 2

    def score(self, player):
        return self.total


class ById(Picks):
    def set_up(self, piece):
        self.bonus = {id(piece): 5}

    def gain(self, piece):
        return self.bonus.get(id(piece), 0)


class FilledInPlay(Picks):
    def set_up(self, piece):
        self.used = set()

    def gain(self, piece):
        was_used = id(piece) in self.used
        self.used.add(id(piece))
        return was_used


class WeakKeys(Picks):
    bonus = weakref.WeakKeyDictionary()

    def set_up(self, piece):
        self.bonus[piece] = 5

    def gain(self, piece):
        return self.bonus.get(piece, 0)


class WeakCounts(Picks):
    uses = weakref.WeakKeyDictionary()

    def gain(self, piece):
        self.uses[piece] = self.uses.get(piece, 0) + 1
        return self.uses[piece]


class WeakValues(Picks):
    named = weakref.WeakValueDictionary()

    def set_up(self, piece):
        self.named["king"] = piece

    def gain(self, piece):
        return piece is self.named["king"]


class SharedId(Picks):
    def set_up(self, piece):
        self.pieces[1] = KING

    def gain(self, piece):
        return WORTH.get(id(piece), 0) + (piece is KING)


class SharedBonus(Picks):
    bonus = {}

    def gain(self, piece):
        return self.bonus.get(id(piece), 0)


class SharedUses(Picks):
    used = set()

    def gain(self, piece):
        was_used = id(piece) in self.used
        self.used.add(id(piece))
        return was_used


class WeakCache(Picks):
    squares = weakref.WeakKeyDictionary()

    def set_up(self, piece):
        self.gain(piece)

    def gain(self, piece):
        return self.squares.setdefault(piece, piece.worth**2)


class PassingIds(Picks):
    def set_up(self, piece):
        piece.name = id(piece)

    def gain(self, piece):
        return piece.worth * len({id(one) for one in (piece, self.pieces[0])})


class MendedIds(ById):
    def copy(self):
        twin = super().copy()
        twin.set_up(twin.pieces[1])
        return twin


def compiled(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


@pytest.mark.parametrize("form", [lambda cls: cls, compiled], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (ById, r"`self.bonus` holds the id\(\) of a Piece"),
        (FilledInPlay, r"`self.used` holds the id\(\) of a Piece"),
        (SharedUses, r"`SharedUses.used` holds the id\(\) of a Piece"),
        (WeakKeys, r"`WeakKeys.bonus` is a WeakKeyDictionary .* `self.pieces\[1\]`"),
        (WeakCounts, r"`WeakCounts.uses` is a WeakKeyDictionary"),
        (WeakValues, r"`WeakValues.named` is a WeakValueDictionary .* `self.pieces\[1\]`"),
    ],
)
def test_what_a_copy_would_lose_is_refused(form, cls, message):
    for use in (
        lambda game: playout.search(game, simulations=50, seed=0),
        lambda game: playout.search_many([game, game], simulations=50, seed=0),
        lambda game: playout.check(game, games=2, seed=0),
    ):
        with pytest.raises(playout.GameError, match=message):
            use(form(cls)())


@pytest.mark.parametrize("form", [lambda cls: cls, compiled], ids=["plain", "compiled"])
def test_a_shared_table_is_looked_at_again_once_it_has_changed(form, monkeypatch):
    game = form(SharedBonus)()
    assert playout.search(game, simulations=50, seed=0).proven == 0
    monkeypatch.setitem(SharedBonus.bonus, id(game.pieces[1]), 5)
    with pytest.raises(playout.GameError, match=r"`SharedBonus.bonus` holds the id\(\) of a Piece"):
        playout.search(game, simulations=50, seed=0)


def test_a_match_looks_before_it_copies():
    duel = type("Duel", (WeakKeys,), {"players": 2})
    with pytest.raises(playout.GameError, match="is a WeakKeyDictionary"):
        playout.match(duel(), "random", "random", games=2)


def test_compiled_code_has_other_ids_for_shared_objects_too():
    with pytest.raises(playout.GameError, match=r"`WORTH` holds the id\(\) .* in compiled code"):
        playout.search(compiled(SharedId)(), simulations=50, seed=0)


@pytest.mark.parametrize("cls", [SharedId, WeakCache, PassingIds, MendedIds])
def test_harmless_uses_are_searched(cls):
    assert playout.search(cls(), simulations=50, seed=0).proven == best_score(cls, 2, 2)
