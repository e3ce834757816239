"""Offers a use case as a method: supplies its context, and checks its arguments as the API would."""

import inspect
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, get_type_hints, overload

from tillwright.runtime.context import Context
from tillwright.runtime.validation import Checker

P = ParamSpec("P")
R = TypeVar("R")


class Group:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx


class UseCase(Generic[P, R]):
    def __init__(self, function: Callable[Concatenate[Context, P], R], *, check: bool = True) -> None:
        """Turn `check` off where the arguments are not JSON, such as files and callbacks."""
        self.function = function
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.group = owner.__name__

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @cached_property
    def checkers(self) -> dict[str, Checker]:
        return {name: Checker(self.hints[name], name) for name in self.parameters if self._check}

    @overload
    def __get__(self, group: None, owner: type) -> Self: ...
    @overload
    def __get__(self, group: Group, owner: type) -> Callable[P, R]: ...
    def __get__(self, group: Group | None, owner: type) -> Any:
        if group is None:
            return self
        function: Callable[..., R] = self.function
        checkers, in_order = self.checkers, list(self.checkers.values())

        def call(*args: Any, **kwargs: Any) -> R:
            checked = [checker.check(value) for checker, value in zip(in_order, args, strict=False)]
            named = {k: checkers[k].check(value) if k in checkers else value for k, value in kwargs.items()}
            return function(group.ctx, *checked, *args[len(checked) :], **named)

        update_wrapper(call, function)
        vars(call)["__signature__"] = inspect.Signature(list(self.parameters.values()))
        vars(group)[self.name] = call
        return call
