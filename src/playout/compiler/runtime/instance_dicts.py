"""An object's `__dict__`. Compiled code keeps no order of attributes, so it cannot be looped over."""

from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    Keywords,
    clone,
    copy_attributes,
    delete_own_attribute,
    expanded,
    fold_fields,
    group,
    hand_over,
    names_of,
    own_attribute,
    replaces,
    same_attributes,
    set_own_attribute,
)
from playout.compiler.runtime.sequences import same


@replaces(vars)
@expanded
def _vars(owner: Any, /) -> Any:
    return owner.__dict__


@expanded
def _count(_: Any, count: int, __: None) -> int:
    return count + 1


@expanded
def _set_each(owner: Any, keywords: Any, names: Any) -> None:
    if names:
        set_own_attribute(owner, names[0], getattr(keywords, names[0]))
        _set_each(owner, keywords, names[1:])


def _holds_all(attributes: Any, items: Any) -> bool:
    return all(name in attributes and same(attributes[name], value) for name, value in items.items())


class Attributes:
    owner_: Any

    @expanded
    def __len__(self) -> int:
        return fold_fields(_count, 0, self.owner_, None, False)

    @expanded
    def __contains__(self, name: Any) -> bool:
        return own_attribute(self.owner_, name) is not MISSING

    @expanded
    def __getitem__(self, name: Any) -> Any:
        if (value := own_attribute(self.owner_, name)) is MISSING:
            raise KeyError
        return value

    @expanded
    def __setitem__(self, name: Any, value: Any) -> None:
        set_own_attribute(self.owner_, name, value)

    @expanded
    def __delitem__(self, name: Any) -> None:
        self.pop(name)

    @expanded
    def pop(self, name: Any, default: Any = MISSING, /) -> Any:
        if (value := own_attribute(self.owner_, name)) is not MISSING:
            delete_own_attribute(self.owner_, name)
            return value
        if default is MISSING:
            raise KeyError
        return default

    @expanded
    def setdefault(self, name: Any, default: Any = None, /) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    @expanded
    def __eq__(self, other: Any) -> Any:
        if isinstance(other, Attributes):
            return same_attributes(same, self.owner_, other.owner_)
        if type(other) is not dict:
            self._refuse()
        return len(self) == len(other) and _holds_all(self, other)

    @expanded
    def get(self, name: Any, default: Any = None, /) -> Any:
        return default if (value := own_attribute(self.owner_, name)) is MISSING else value

    @expanded
    def update(self, other: Any = MISSING, /, **more: Any) -> None:
        if isinstance(other, Attributes):
            copy_attributes(self.owner_, other.owner_)
        elif isinstance(other, Keywords):
            _set_each(self.owner_, other, names_of(other))
        elif type(other) is dict:
            for name, value in other.items():
                self[name] = value
        elif other is not MISSING:
            self._refuse()
        _set_each(self.owner_, more, names_of(more))

    @expanded
    def copy(self) -> Any:
        return group(Attributes, owner_=clone(self.owner_), is_copy_=True)

    @expanded
    def _refuse(self, *_: Any) -> Any:
        hand_over("this use of __dict__")

    __getattr__ = __iter__ = _refuse


@expanded
def assign_attributes(target: Any, copy: Attributes) -> None:
    """`target.__dict__ = copy`. It cannot remove attributes, so the target must have none yet."""
    if fold_fields(_count, 0, target, None, False):
        hand_over("this use of __dict__")
    copy_attributes(target, copy.owner_)
