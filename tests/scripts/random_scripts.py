"""Writes random games twice: as Python for a script, and as a flat program for a state machine."""

import contextlib
import itertools
import random

import playout

TURNS = 2
ODDS = [(0, 0.25), (1, 0.5), (0, 0.25)]


class Writer:
    """The numbers are small, so that many positions differ only in the variables of a waiting step."""

    def __init__(self, seed, has_chance):
        self.rng, self.has_chance = random.Random(seed), has_chance
        self.name, self.numbers = f"game_{seed}", itertools.count()
        self.functions, self.program, self.asks = [], [], 3
        self.is_whole = seed % 3 == 0
        self.function(self.name, 0)

    def function(self, name, depth, escapes=None):
        names = [f"{name}_{letter}" for letter in "ab"]
        lines = [self.assign(variable, "0") for variable in names]
        lines += self.ask(names) + self.block(names, depth, escapes)
        lines.append(self.assign("self.x", f"(self.x + {names[0]} + 2 * {names[1]}) % 5"))
        self.functions += [f"def {name}(self):", *indented(lines)]

    def assign(self, target, expression):
        self.program.append(["do", f"{target} = {expression}"])
        return f"{target} = {expression}"

    def expression(self, names, limit):
        one, other = self.rng.sample([*names, "self.x", "self.y", "self.turn"], 2)
        return f"({one} * {self.rng.randint(1, 3)} + {other} + {self.rng.randrange(3)}) % {limit}"

    def ask(self, names):
        target, self.asks = self.rng.choice(names), self.asks - 1
        if self.has_chance and self.rng.random() < 0.3:
            self.program.append(["roll", target])
            return [f"{target} = self.chance({ODDS})"]
        player = self.expression(names, 2)
        forms = ["range(2)", "(0, 2)", f"[0, 1, {self.expression(names, 3)}]", "{2, 1}"]
        options = self.rng.choice(forms)
        self.program.append(["ask", target, player, options])
        return [f"{target} = self.choose({player}, {options})"]

    def block(self, names, depth, escapes):
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            kinds = ["set"] + ["ask"] * 2 * (self.asks > 0) + ["raise"] * (escapes is not None)
            kinds += ["if", "for", "call", "finally", "except", "with"] * (depth < 2 and self.asks > 0)
            lines += getattr(self, f"write_{self.rng.choice(kinds)}")(names, depth + 1, escapes)
        return lines

    def write_set(self, names, depth, escapes):
        return [self.assign(self.rng.choice([*names, "self.x", "self.y"]), self.expression(names, 3))]

    def write_ask(self, names, depth, escapes):
        return self.ask(names)

    def jump(self, condition):
        self.program.append(jump := ["jump", condition, None])
        return jump

    def write_if(self, names, depth, escapes):
        test = self.expression(names, 2)
        skip = self.jump(f"not {test}")
        lines = [f"if {test}:", *indented(self.block(names, depth, escapes))]
        skip[2] = len(self.program)
        return lines

    def write_for(self, names, depth, escapes):
        counter, self.asks = f"round_{next(self.numbers)}", self.asks - 1
        self.assign(counter, "0")
        start = len(self.program)
        lines = ["for _ in range(2):", *indented(self.ask(names) + self.write_set(names, depth, escapes))]
        self.assign(counter, f"{counter} + 1")
        self.jump(f"{counter} < 2")[2] = start
        return lines

    def write_call(self, names, depth, escapes):
        self.function(name := f"{self.name}_{next(self.numbers)}", depth, escapes)
        return [f"self.{name}()"]

    def write_finally(self, names, depth, escapes):
        lines = ["try:", *indented(self.block(names, depth, None))]
        return [*lines, "finally:", *indented(self.block(names, depth, escapes))]

    def write_with(self, names, depth, escapes):
        self.assign("self.y", "self.y + 1")
        lines = ["with self.raised():", *indented(self.block(names, depth, None))]
        self.assign("self.y", "self.y - 1")
        return lines

    def write_except(self, names, depth, escapes):
        lines = ["try:", *indented(self.block(names, depth, raises := []))]
        skip = self.jump("True")
        for jump in raises:
            jump[2] = len(self.program)
        lines += ["except Exception:", *indented(self.block(names, depth, escapes))]
        skip[2] = len(self.program)
        return lines

    def write_raise(self, names, depth, escapes):
        escapes.append(self.jump(test := self.expression(names, 2)))
        return [f"if {test}:", "    raise KeyError"]


def indented(lines):
    return [f"    {line}" for line in lines]


class Shared:
    score_range, zero_sum = (-2, 2), True

    def score(self, player):
        return ((self.x + 2 * self.y) % 5 - 2) * (1 - 2 * player)


class Machine(Shared, playout.Game):
    def __init__(self, program):
        self.program, self.at, self.variables = tuple(map(tuple, program)), 0, {}
        self.x = self.y = self.turn = 0
        self.run()

    def value(self, expression):
        return eval(expression, {"self": self}, self.variables)

    def run(self):
        while not self.is_over():
            if self.at == len(self.program):
                self.at, self.turn = 0, self.turn + 1
                continue
            kind, first, *rest = self.program[self.at]
            if kind in ("ask", "roll"):
                self.player = self.value(rest[0]) if rest else playout.CHANCE
                return
            if kind == "do":
                exec(first, {"self": self}, self.variables)
            self.at = rest[0] if kind == "jump" and self.value(first) else self.at + 1

    def moves(self):
        return [*dict.fromkeys(self.value(self.program[self.at][3]))]

    def chances(self):
        return [(0, 0.5), (1, 0.5)]

    def play(self, move):
        self.variables[self.program[self.at][1]] = move
        self.at += 1
        self.run()

    def is_over(self):
        return self.turn == TURNS


class Written(Shared, playout.Script):
    def __init__(self, number, is_whole):
        self.number, self.is_whole = number, is_whole
        self.x = self.y = self.turn = 0

    def step(self):
        while True:
            self.take_turn()
            self.turn += 1
            if not self.is_whole or self.is_over():
                return

    @contextlib.contextmanager
    def raised(self):
        self.y += 1
        try:
            yield
        finally:
            self.y -= 1

    def is_over(self):
        return self.turn == TURNS


def games(seeds, has_chance):
    """For each seed a state machine, a plain script and a compiled one. The scripts share one class."""
    writers = [Writer(seed, has_chance) for seed in seeds]
    lines = [line for writer in writers for line in writer.functions] + ["def take_turn(self):"]
    for number, writer in enumerate(writers):
        lines += [f"    if self.number == {number}:", f"        self.{writer.name}()"]
    space = {"Written": Written}
    exec("\n".join(["class Plain(Written):", *indented(lines), "class Quick(Plain): pass"]), space)
    classes = space["Plain"], playout.compiled(space["Quick"])
    return [
        (Machine(writer.program), *(cls(number, writer.is_whole) for cls in classes))
        for number, writer in enumerate(writers)
    ]
