"""Lowering that keeps Python's meaning where Numba's differs, and that no mistake in a game can crash."""

import operator
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.cpython.listobj import ListInstance

from playout.compiler.backend import access, stores
from playout.compiler.backend.kinds import Constant, ConstantTable, GameType, Unsupported, ViewType
from playout.compiler.shapes import Block, Group, Number
from playout.native.backend import pipeline
from playout.native.backend.records import WORD, call_runtime

_LONGEST_LOOP = 1 << 27
_DEEPEST_STACK = 512 << 10
_FIRST_CAPACITY = 32
_SHIFTS = {operator.lshift: True, operator.ilshift: True, operator.rshift: False, operator.irshift: False}


class Lower(pipeline.Lower):
    # Every variable lives in memory, so that `_follow_replaced` can repoint it. LLVM undoes that.
    _disable_sroa_like_opt = True

    def pre_lower(self) -> None:
        super().pre_lower()
        headers = [self.blocks[label] for label in compute_cfg_from_blocks(self.blocks).loops()]
        self._while_loops = [block for block in headers if not any(block.find_exprs("iternext"))]
        self._turns = None

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if self.context.enable_boundscheck and any(block is header for header in self._while_loops):
            # Signals wait for native code to return, so an endless loop has to end itself.
            turns = cgutils.alloca_once(self.builder, WORD)
            count = self.builder.add(self.builder.load(turns), WORD(1))
            self.builder.store(count, turns)
            within = self.builder.icmp_signed("<", count, WORD(_LONGEST_LOOP))
            self._require(within, TimeoutError, f"a while loop has gone round {_LONGEST_LOOP:,} times")

    def _require(self, condition: Any, error: type[Exception], message: str) -> None:
        access.require(self.context, self.builder, condition, error, message)

    def lower_inst(self, statement: Any) -> None:
        replaces = self._may_replace_list(statement)
        if replaces:
            self.metadata["replaces_lists"] = True
            since = call_runtime(self.builder, "latest_replaced", cgutils.voidptr_t)
        try:
            if isinstance(statement, ir.SetAttr) and isinstance(self.typeof(statement.target.name), GameType):
                self._set_attribute(statement)
            else:
                if isinstance(statement, ir.DelItem):
                    self._check_list_index(statement.target, statement.index)
                super().lower_inst(statement)
        except Unsupported as error:
            error.where = error.where or statement.loc
            raise
        if replaces:
            self._follow_replaced(since, statement.target.name if isinstance(statement, ir.Assign) else None)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        value = statement.value
        if isinstance(value, ir.Global) and isinstance(value.value, Constant | ConstantTable):
            return access.load_constant(self.context, self.builder, value.value)
        if isinstance(value, ir.Expr) and value.op == "build_list" and not value.items:
            # Memory is cheap here, and growing is not.
            if isinstance(kind, ViewType):
                return access.make_view(self.builder, cgutils.voidptr_t(None), WORD(0))
            return ListInstance.allocate(self.context, self.builder, kind, _FIRST_CAPACITY).value
        return super().lower_assign(kind, statement)

    def _lower_call_normal(self, callee: Any, expression: Any, signature: Any) -> Any:
        if getattr(callee, "typing_key", None) != "list.append":
            return super()._lower_call_normal(callee, expression, signature)
        items = ListInstance(self.context, self.builder, signature.recvr, self.loadvar(expression.func.name))
        size = items.size
        longer = self.builder.add(size, WORD(1))
        with self.builder.if_then(
            self.builder.icmp_signed(">", longer, items._payload.allocated), likely=False
        ):
            items.resize(self.builder.shl(longer, WORD(1)))
        items.size = longer
        items.inititem(size, self._cast_var(expression.args[0], signature.recvr.dtype), incref=False)
        return self.context.get_dummy_value()

    def _lower_call_RecursiveCall(self, callee: Any, expression: Any, signature: Any) -> Any:
        used = call_runtime(
            self.builder, "stack_used", WORD, cgutils.alloca_once(self.builder, llvm.IntType(8))
        )
        self._require(self.builder.icmp_signed("<", used, WORD(_DEEPEST_STACK)), RecursionError, "too deep")
        return super()._lower_call_RecursiveCall(callee, expression, signature)

    def lower_getitem(self, kind: Any, expression: Any, items: Any, index: Any, signature: Any) -> Any:
        self._check_list_index(items, index)
        return super().lower_getitem(kind, expression, items, index, signature)

    def lower_setitem(self, items: Any, index: Any, value: Any, signature: Any) -> Any:
        target, kind = signature.args[0], self.typeof(value.name)
        by_slice = isinstance(signature.args[1], types.SliceType)
        if isinstance(target, ViewType) and not target.writable:
            fix = "Keep what changes in an attribute that __init__ sets."
            raise Unsupported("it changes a list that belongs to the class or a module", fix)
        if isinstance(target, ViewType | types.List):
            stores.require_fit(target if by_slice else target.dtype, kind, "this list")
        if by_slice or not isinstance(target, ViewType):
            self._check_list_index(items, index)
            return super().lower_setitem(items, index, value, signature)
        context, builder, view = self.context, self.builder, self._cast_var(items, target)
        place = access.checked_index(
            context, builder, self._cast_var(index, types.int64), builder.extract_value(view, 1)
        )
        if target.depth > 1:
            row = access.view_item(context, builder, target, view, place)
            return stores.overwrite(
                context, builder, target.dtype, row, kind, self.loadvar(value.name), keep=True
            )
        pointer, _ = access.locate(builder, target, view, place)
        return stores.store(context, builder, target.item, pointer, kind, self.loadvar(value.name))

    def _check_list_index(self, items: Any, index: Any) -> None:
        """Numba checks the indices of arrays, but not those of lists."""
        kind = self.typeof(items.name)
        kind = getattr(kind, "type", kind)
        if isinstance(kind, types.List) and not isinstance(self.typeof(index.name), types.SliceType):
            size = ListInstance(self.context, self.builder, kind, self._cast_var(items, kind)).size
            access.checked_index(self.context, self.builder, self._cast_var(index, types.int64), size)

    def _set_attribute(self, statement: Any) -> None:
        context, builder = self.context, self.builder
        game = self.typeof(statement.target.name)
        slot, kind, value = (
            game.slots[statement.attr],
            self.typeof(statement.value.name),
            self.loadvar(statement.value.name),
        )
        target = self.fndesc.calltypes[statement].args[1]
        stores.require_fit(target, kind, f"self.{slot.name}")
        pointer = access.offset(builder, self.loadvar(statement.target.name), slot.offset)
        if isinstance(slot.shape, Number | Group):
            stores.store(context, builder, slot.shape, pointer, kind, value)
        elif isinstance(slot.shape, Block):
            stores.overwrite_array(context, builder, slot.shape, pointer, kind, value)
        else:
            view = access.load(context, builder, slot.shape, pointer, writable=True)
            stores.overwrite(context, builder, target, view, kind, value, keep=True)

    def _may_replace_list(self, statement: Any) -> bool:
        if isinstance(statement, ir.SetAttr):
            return isinstance(self.fndesc.calltypes[statement].args[1], ViewType | types.Array)
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            return getattr(self.typeof(statement.target.name), "depth", 0) > 1
        if isinstance(statement, ir.Assign) and getattr(statement.value, "op", None) == "call":
            callee = self.typeof(statement.value.func.name)
            if isinstance(callee, types.Dispatcher):
                compiled = callee.dispatcher.overloads[self.fndesc.calltypes[statement.value].args]
                return bool(compiled.metadata.get("replaces_lists"))
        return False

    def _follow_replaced(self, since: Any, result: str | None) -> None:
        """After `self.board = new`, a variable that named the old board must still see the old one."""
        for name in [*self.varmap]:
            kind = self.typeof(name)
            if name != result and isinstance(kind, ViewType | types.Array):
                value = self.context.make_helper(self.builder, kind, ref=self.getvar(name))
                pointer = self.builder.bitcast(value.data, cgutils.voidptr_t)
                depth = WORD(getattr(kind, "depth", 0))
                former = call_runtime(self.builder, "find_former", cgutils.voidptr_t, pointer, depth, since)
                value.data = self.builder.bitcast(former, value.data.type)

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        sides = [self.typeof(side.name) for side in (expression.lhs, expression.rhs)]
        if operation in (operator.eq, operator.ne) and any(
            isinstance(side, types.Optional) for side in sides
        ):
            return self._compare_optional(kind, expression, operation)
        if operation in _SHIFTS and self.fndesc.calltypes[expression].return_type in types.integer_domain:
            return self._shift(kind, expression, left=_SHIFTS[operation])
        return super().lower_binop(kind, expression, operation)

    def _compare_optional(self, kind: Any, expression: Any, operation: Any) -> Any:
        """`None == 1` is false in Python, and an error in Numba."""
        builder, present = self.builder, []
        for side in (expression.lhs, expression.rhs):
            side_type = self.typeof(side.name)
            if isinstance(side_type, types.Optional):
                valid = self.context.make_helper(builder, side_type, self.loadvar(side.name)).valid
                present.append(cgutils.as_bool_bit(builder, valid))
            else:
                present.append(cgutils.false_bit if side_type == types.none else cgutils.true_bit)
        alike = builder.icmp_unsigned("==" if operation is operator.eq else "!=", *present)
        result = cgutils.alloca_once_value(builder, self.context.cast(builder, alike, types.boolean, kind))
        with builder.if_then(builder.and_(*present)):
            builder.store(super().lower_binop(kind, expression, operation), result)
        return builder.load(result)

    def _shift(self, kind: Any, expression: Any, *, left: bool) -> Any:
        """A processor takes the distance modulo 64, and LLVM leaves the result undefined."""
        builder, result_type = self.builder, self.fndesc.calltypes[expression].return_type
        number, distance = (
            self._cast_var(expression.lhs, result_type),
            self._cast_var(expression.rhs, result_type),
        )
        last = number.type(result_type.bitwidth - 1)
        usual = builder.icmp_unsigned("<=", distance, last)
        if not self.context.enable_boundscheck:
            distance = builder.and_(distance, last)
        elif left or not result_type.signed:
            self._require(usual, OverflowError, "a shift by more than 63 bits, or by a negative number")
        else:
            self._require(
                builder.icmp_signed(">=", distance, number.type(0)), ValueError, "negative shift count"
            )
            distance = builder.select(usual, distance, last)
        shift = builder.shl if left else builder.ashr if result_type.signed else builder.lshr
        return self.context.cast(builder, shift(number, distance), result_type, kind)
