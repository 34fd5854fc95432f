"""`MappingProxyType`, as a module's read-only tables and an Enum's `__members__` use it."""

import operator
import types
from typing import Any

from playout.compiler.runtime.primitives import expanded, implements


@implements(types.MappingProxyType)
class MappingProxy:
    mapping_: Any

    @expanded
    def __getitem__(self, key: Any) -> Any:
        return self.mapping_[key]

    @expanded
    def __contains__(self, key: Any) -> bool:
        return key in self.mapping_

    @expanded
    def __len__(self) -> int:
        return len(self.mapping_)

    @expanded
    def __iter__(self) -> Any:
        return iter(self.mapping_)

    @expanded
    def __eq__(self, other: Any) -> Any:
        return operator.eq(self.mapping_, other)

    @expanded
    def get(self, key: Any, default: Any = None, /) -> Any:
        return self.mapping_.get(key, default)

    @expanded
    def keys(self) -> Any:
        return self.mapping_.keys()

    @expanded
    def values(self) -> Any:
        return self.mapping_.values()

    @expanded
    def items(self) -> Any:
        return self.mapping_.items()

    @expanded
    def copy(self) -> Any:
        return self.mapping_.copy()
