"""What a saved tree holds of its root. For a costly game, that includes all that the game has answered."""

from typing import Any

from playout.contract.cursor import Rules
from playout.contract.fingerprints.rules import declarations
from playout.contract.game import Game
from playout.contract.literals import from_json, to_json
from playout.contract.objects.anatomy import attributes
from playout.contract.traits import Traits
from playout.contract.values import canonical, position_digest
from playout.cursors.costly.ledger import Ledger, Position, data_digest
from playout.cursors.costly.rules import CostlyRules


def digest_of(state: Game, traits: Traits) -> str:
    return data_digest(state) if traits.costly else position_digest(state)


def home_of(rules: Rules) -> str:
    """The game's module, in which the classes of saved moves are looked up."""
    return type(rules.real(rules.root)).__module__


def root_to_json(rules: Rules) -> dict[str, Any]:
    if not isinstance(rules, CostlyRules):
        return {"game": declarations(rules.root, rules.traits), "position": position_digest(rules.root)}
    rules.ledger.meter.settle()
    return {
        "game": declarations(rules.ledger.origin, rules.traits),
        "position": data_digest(rules.root.real),
        # Loading also accepts the first position, as the root may be hard to remake.
        "origins": [*{*rules.origins, data_digest(rules.ledger.origin)}],
        "awaits_root": rules.awaits_root,
        "ledger": _ledger_to_json(rules.ledger, rules.root.position),
    }


def restore(rules: Rules, header: dict[str, Any]) -> None:
    if isinstance(rules, CostlyRules):
        rules.root.position = _ledger_from_json(rules.ledger, header["ledger"])
        rules.awaits_root, rules.origins = bool(header["awaits_root"]), [*map(str, header["origins"])]


def _ledger_to_json(ledger: Ledger, root: Position) -> list[Any]:
    """A row for each position, the root's first. Rows name each other by their places."""
    home, rows = type(ledger.origin).__module__, []
    positions, places = [root], {root: 0}

    def place_of(position: Position) -> int:
        if position not in places:
            places[position] = len(positions)
            positions.append(position)
        return places[position]

    for position in positions:  # `place_of` adds to them meanwhile
        data = None if position.state is None else ledger.data_of(position.state)
        tools = [name for name in attributes(position.state) if name not in (data or ())]
        values = position.move, data, dict(position.answers), [*position.samples]
        rows.append(
            {
                "values": [to_json(value, home) for value in values],
                "tools": tools,
                "twin": position.twin and place_of(position.twin),
                "children": [*map(place_of, position.all_children())],
            }
        )
    return rows


def _ledger_from_json(ledger: Ledger, rows: list[Any]) -> Position:
    """Fill the ledger from the rows, and return the root's position."""
    home, positions = type(ledger.origin).__module__, list[Position]()
    for row in rows:
        move, data, answers, samples = (from_json(value, home) for value in row["values"])
        positions.append(Position(move, None if data is None else _state(ledger, data, row["tools"])))
        positions[-1].answers, positions[-1].samples = dict(answers), [*samples]
    for position, row in zip(positions, rows, strict=True):
        for child in (positions[place] for place in row["children"]):
            position.children.setdefault(canonical(child.move), []).append(child)
        if row["twin"] is None:
            ledger.register(position)
        else:
            position.twin = positions[row["twin"]]
    if positions[0].state is None:
        raise ValueError("the root has no position")
    return positions[0]


def _state(ledger: Ledger, data: dict[str, Any], tools: list[str]) -> Game:
    """Rebuild a state from its saved data. Its tools, such as a client, come from a copy of the origin."""
    state = object.__new__(type(ledger.origin))
    given = attributes(ledger.origin.copy()) if tools else {}
    for name, value in (data | {name: given[name] for name in tools}).items():
        object.__setattr__(state, name, value)
    return state
