"""Compiles one game."""

from types import FunctionType
from typing import Any

from numba.core import ir, ir_utils, postproc

from playout.compiler import entry, stand_ins
from playout.compiler.backend import asserts, features, hooks, inlining, moves, names, prelude, supers
from playout.compiler.backend.diagnosis import Failure, diagnose
from playout.compiler.backend.editing import Definitions, assignments, is_expression, remove_unused
from playout.compiler.backend.kinds import GameType, Unsupported
from playout.compiler.backend.lower import Lower
from playout.compiler.layout import Layout, MoveCodec
from playout.compiler.reach import is_library, unwrap
from playout.contract.errors import UndeclaredRandomnessError
from playout.contract.game import Game, checks_bounds
from playout.native.backend import linker
from playout.native.backend.pipeline import Pipeline
from playout.native.bits import compiled_nth_bit, nth_bit
from playout.native.structs import FIELDS

supers.install()
_STAND_INS = moves.INTRINSICS | hooks.STAND_INS | features.STAND_INS


class _GamePipeline(Pipeline):
    """Each compilation makes a subclass, so that it shares no compiled function with an earlier one."""

    lower_class = Lower
    game: GameType
    facts: frozenset[str]
    failures: list[Failure]

    def compile_extra(self, source: Any) -> Any:
        try:
            return super().compile_extra(source)
        except Exception as error:
            self.failures.append(Failure(source, self.state.args, error))
            raise

    def adapt(self, state: Any) -> None:
        function = state.func_ir
        hooks.decide_branches(function, self.facts)
        inlining.flatten(function)
        moves.inline_moves(function, self.game)
        asserts.drop_explanations(function)
        inlining.drop_raised_values(function)
        resolver, definitions = names.Resolver(function, state.args), Definitions(function)
        for _, statement in assignments(function):
            call = statement.value
            if (
                is_expression(call, "call")
                and call.args
                and definitions.names(call.args[0]) is stand_ins.Position
            ):
                resolver.know_game(statement.target, self.game)
        resolver.run()
        names.swap_builtins(function)
        remove_unused(function)
        for _, statement in assignments(function):
            value = statement.value
            is_set = isinstance(value, ir.Const) and isinstance(value.value, frozenset)
            if is_set or isinstance(value, ir.Global | ir.FreeVar):
                name = getattr(value, "name", "this set")
                try:
                    statement.value = ir.Global(name, self._stand_in(name, value.value), statement.loc)
                except Unsupported as error:
                    error.where = statement.loc
                    raise
        function.blocks = ir_utils.rename_labels(function.blocks)
        ir_utils.fixup_var_define_in_scope(function.blocks)
        function._definitions = ir_utils.build_definitions(function.blocks)
        postproc.PostProcessor(function).run()

    def _stand_in(self, name: str, value: Any) -> Any:
        value = unwrap(value)
        if value is stand_ins.Position:
            return self.game
        if value is nth_bit:
            return self.translate(compiled_nth_bit)
        if isinstance(value, FunctionType) and not is_library(value):
            if value.__module__ == prelude.__name__:
                return prelude.PreludePipeline.translate(value)
            return _STAND_INS.get(value) or self.translate(value)
        if isinstance(value, type) and value in FIELDS:
            return self.translate(value)
        return names.constant_form(name, value)


def build_game(cls: type[Game], layout: Layout, codec: MoveCodec, known: frozenset[str]) -> bytes:
    class ThisGame(_GamePipeline):
        game = GameType(cls, layout, codec)
        facts = known
        failures = []
        options = {"error_model": "python", "boundscheck": checks_bounds(cls)}

    try:
        return linker.build(ThisGame, (entry.describe, entry.play_out))
    except Exception as error:
        diagnosis = diagnose(cls, ThisGame.failures, error)
        undeclared = isinstance(error, names.Draws) and "stochastic" not in known
        raise UndeclaredRandomnessError(str(diagnosis)) if undeclared else diagnosis from None
