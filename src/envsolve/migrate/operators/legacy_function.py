"""The base class that rules/autograd.py gives to an old-style autograd Function with a backward."""

from typing import Any

import torch


class _LegacyFunction:
    """Runs an instance's forward() and backward() through a static autograd Function."""

    class _Static(torch.autograd.Function):
        @staticmethod
        def forward(context: Any, instance: Any, *inputs: Any) -> Any:
            context.instance = instance
            return instance._within(context, instance.forward, inputs)

        @staticmethod
        def backward(context: Any, *gradients: Any) -> Any:
            result = context.instance._within(context, context.instance.backward, gradients)
            return (None, *result) if isinstance(result, tuple) else (None, result)

    _context: Any = None

    def __call__(self, *inputs: Any) -> Any:
        return self._Static.apply(self, *inputs)

    def _within(self, context: Any, method: Any, arguments: Any) -> Any:
        self._context = context
        try:
            return method(*arguments)
        finally:
            self._context = None

    @property
    def needs_input_grad(self) -> Any:
        return self._context.needs_input_grad[1:]

    @property
    def saved_variables(self) -> Any:
        return self._context.saved_tensors

    def __getattr__(self, name: Any) -> Any:
        # save_for_backward, saved_tensors, mark_dirty and the like
        return getattr(self._context, name)
