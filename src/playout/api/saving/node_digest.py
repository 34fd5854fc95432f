"""Telling whether the rules, as they are now, agree with the nodes of a saved tree."""

import hashlib

from playout.contract import turns, validation
from playout.contract.cursor import OVER, Rules
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.cursors.plain.kept import PlainRules
from playout.engine.driver.store import Store
from playout.engine.tree.nodes import TreeNode, edge_at

_SAMPLED_NODES = 200


def rules_digest(store: Store, *, restoring: bool) -> str | None:
    """A hash of what the rules say at the tree's nodes; None if they contradict the nodes.

    A plain game is asked at every node, which gives a loaded tree its positions back. A compiled one is
    asked at a sample, and a redrawn one at the root.
    """
    rules, digest = store.rules, hashlib.sha256()
    if rules.awaits_root:
        return "" if not store.search.root.tried else None
    if rules.traits.redrawn:
        if _repeats_a_move(store.search.root):
            return None
        codes = [] if store.is_over else sorted(code for code, _ in rules.root_moves())
        return hashlib.sha256(repr(codes).encode()).hexdigest()
    is_plain = isinstance(rules, PlainRules)
    whole_lines = not is_plain or rules.objective.tally(rules.traits)
    waiting: list[tuple[int, list[int]]] = [(store.root, [])]
    seen = {store.root}
    while waiting and (is_plain or len(seen) - len(waiting) < _SAMPLED_NODES):
        address, line = waiting.pop(-1 if is_plain else 0)  # the sample is the top of the tree
        node = TreeNode.from_address(address)
        facts = _facts(rules, node, line, restoring)
        if facts is None:
            return None
        digest.update(facts.encode())
        for edge in (edge_at(node, index) for index in range(node.tried)):
            if edge.child and edge.child not in seen:
                seen.add(edge.child)
                waiting.append((edge.child, [*line, edge.move] if whole_lines else [edge.move]))
    return digest.hexdigest()


def _repeats_a_move(node: TreeNode) -> bool:
    return len({edge_at(node, index).move for index in range(node.tried)}) < node.tried


def _facts(rules: Rules, node: TreeNode, line: list[int], restoring: bool) -> str | None:
    """What the rules say at one node, as text to hash; None if they contradict the node."""
    state = rules.states(line[-1:] if rules.in_interpreter else line)[-1]
    if bool(state.is_over()) != (node.player == OVER and node.turn != Turn.CUT_OFF):
        return None
    if node.player == OVER:
        scores = [] if node.turn == Turn.CUT_OFF else validation.final_scores(state, rules.traits)
        return " ".join(f"{score:.6g}" for score in scores)
    turn = validation.turn_of(state, rules.traits)
    if (turn, max(state.player, 0)) != (node.turn, node.player) or _repeats_a_move(node):
        return None
    used = {edge_at(node, index).move for index in range(node.tried if turn == Turn.SAMPLED else node.listed)}
    if isinstance(rules, PlainRules):
        menu = rules.restore_menu(line, edge_at(node, 0).move) if restoring else rules.menu(line)
        codes, names = set(rules.codes_on(menu)), canonical(menu.moves)
    else:
        codes = used if turn == Turn.SAMPLED else {*rules.codes_of(turns.options(state, turn, 0))}
        names = repr(sorted(codes))
    odds = repr(validation.outcomes(state)[1]) if turn == Turn.CHANCE else ""
    return names + odds if used <= codes and (turn == Turn.SAMPLED or len(codes) == node.legal) else None
