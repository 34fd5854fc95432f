"""Telling whether the rules, as they are now, agree with the nodes of a saved tree."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from playout.api.saving.move_order import may_vary, names_of, order_of, places_now
from playout.contract import turns, validation
from playout.contract.cursor import OVER, Rules
from playout.contract.game import Game
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.cursors.plain.kept import PlainRules
from playout.engine.driver.store import Store
from playout.engine.tree.nodes import TreeNode, edge_at

if TYPE_CHECKING:
    from playout.cursors.compiled.rules import CompiledRules

Orders = dict[int, list[int]]  # by the number of a plain game's menu, what `order_of` gives for it
_SAMPLED_NODES = 200
_PLACE_MASK = 0xFFFF


def rules_digest(store: Store, orders: Orders | None = None) -> str | None:
    """A hash of what the rules say at the tree's nodes; None if they contradict the nodes.

    A plain game is asked at every node, which gives a loaded tree its positions back. A compiled one is
    asked at a sample, and a redrawn one at the root. A tree that is being loaded has its file's `orders`.
    """
    rules, digest = store.rules, hashlib.sha256()
    if rules.awaits_root:
        return "" if not store.search.root.tried else None
    if rules.traits.redrawn:
        if _repeats_a_move(store.search.root):
            return None
        codes = [] if store.is_over else sorted(code for code, _ in rules.root_moves())
        return hashlib.sha256(repr(codes).encode()).hexdigest()
    for node, line in _checked_nodes(store):
        facts = _facts(rules, node, line, orders)
        if facts is None:
            return None
        digest.update(facts.encode())
    return digest.hexdigest()


def menu_orders(store: Store) -> Orders:
    """Of a plain game's menus whose order may vary. Its codes hold places in them."""
    rules = store.rules
    if not isinstance(rules, PlainRules) or rules.traits.costly or rules.traits.redrawn:
        return {}
    menus = (rules.menu(line) for node, line in _checked_nodes(store) if _lists_moves(node))
    return {
        menu.number: order_of(menu.state, menu.moves) for menu in menus if may_vary(menu.state, menu.moves)
    }


def look_alikes_digest(store: Store) -> str | None:
    """A hash of the order of a compiled game's moves that look alike, since their codes go by it."""
    rules, orders = store.rules, list[list[str]]()
    if rules.in_interpreter or rules.traits.redrawn or cast("CompiledRules", rules).build.is_direct:
        return None
    for node, line in _checked_nodes(store):
        if _lists_moves(node):
            moves = turns.options(state := _state_after(rules, line), Turn(node.turn), 0)
            if len({*map(canonical, moves)}) < len(moves):
                orders.append(names_of(state, moves))
    return hashlib.sha256(ascii(orders).encode()).hexdigest() if orders else None


def _lists_moves(node: TreeNode) -> bool:
    return node.player != OVER and node.turn != Turn.SAMPLED


def _checked_nodes(store: Store) -> Iterator[tuple[TreeNode, list[int]]]:
    """Each with its line, of which a plain game may need only the last move."""
    rules = store.rules
    is_plain = isinstance(rules, PlainRules)
    whole_lines = not is_plain or rules.objective.tally(rules.traits)
    waiting: list[tuple[int, list[int]]] = [(store.root, [])]
    seen = {store.root}
    while waiting and (is_plain or len(seen) - len(waiting) < _SAMPLED_NODES):
        address, line = waiting.pop(-1 if is_plain else 0)  # the sample is the top of the tree
        node = TreeNode.from_address(address)
        yield node, line
        for edge in (edge_at(node, index) for index in range(node.tried)):
            if edge.child and edge.child not in seen:
                seen.add(edge.child)
                waiting.append((edge.child, [*line, edge.move] if whole_lines else [edge.move]))


def _state_after(rules: Rules, line: list[int]) -> Game:
    return rules.states(line[-1:] if rules.in_interpreter else line)[-1]


def _moved(code: int, codes: Sequence[int], places: list[int]) -> int:
    """A plain game's code ends in its move's place. One that has none is left for the caller to refuse."""
    place = code & _PLACE_MASK
    return codes[places[place]] if place < len(places) else code


def _repeats_a_move(node: TreeNode) -> bool:
    return len({edge_at(node, index).move for index in range(node.tried)}) < node.tried


def _facts(rules: Rules, node: TreeNode, line: list[int], orders: Orders | None) -> str | None:
    """What the rules say at one node, as text to hash; None if they contradict the node."""
    state = _state_after(rules, line)
    if bool(state.is_over()) != (node.player == OVER and node.turn != Turn.CUT_OFF):
        return None
    if node.player == OVER:
        scores = [] if node.turn == Turn.CUT_OFF else validation.final_scores(state, rules.traits)
        return " ".join(f"{score:.6g}" for score in scores)
    turn = validation.turn_of(state, rules.traits)
    if (turn, max(state.player, 0)) != (node.turn, node.player) or _repeats_a_move(node):
        return None
    edges = [edge_at(node, index) for index in range(node.tried if turn == Turn.SAMPLED else node.listed)]
    used, odds = {edge.move for edge in edges}, validation.outcomes(state)[1] if turn == Turn.CHANCE else None
    if isinstance(rules, PlainRules):
        menu = rules.menu(line) if orders is None else rules.restore_menu(line, edge_at(node, 0).move)
        moves = menu.moves
        if orders and menu.number in orders:
            places = places_now(menu.state, moves, orders[menu.number])
            for edge in edges:
                edge.move = _moved(edge.move, menu.codes, places)
            used, moves = {edge.move for edge in edges}, [moves[place] for place in places]
            odds = odds and [menu.odds[place] for place in places]
        codes, names = set(rules.codes_on(menu)), canonical(moves)
    else:
        codes = used if turn == Turn.SAMPLED else {*rules.codes_of(turns.options(state, turn, 0))}
        names = repr(sorted(codes))
    names += "" if odds is None else repr(odds)
    return names if used <= codes and (turn == Turn.SAMPLED or len(codes) == node.legal) else None
