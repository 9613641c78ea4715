"""On PYTHONPATH during builds only: show build scripts the lock's cards, whatever this machine has.

Many skip their CUDA sources without a word when torch.cuda.is_available() is false.
"""

import importlib.util
import os
import sys
import types
from typing import Any


def _show_target_cards(cuda: Any) -> None:
    cards = [tuple(map(int, cc.split("."))) for cc in os.environ["ENVSOLVE_BUILD_FOR"].split()]

    def capability(device: Any = None) -> Any:
        return cards[device if isinstance(device, int) else 0]

    def properties(device: Any = None) -> Any:
        major, minor = capability(device)
        return types.SimpleNamespace(major=major, minor=minor, name=f"sm_{major}{minor}")

    cuda.is_available = lambda: True
    cuda.device_count = lambda: len(cards)
    cuda.current_device = lambda: 0
    cuda.get_device_capability = capability
    cuda.get_device_properties = properties
    cuda.get_device_name = lambda device=None: properties(device).name


class _AfterTorch:
    """An import hook that waits until torch has finished loading, so that torch itself isn't misled."""

    searching = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "torch" or self.searching:
            return None
        self.searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                load(module)
                _show_target_cards(module.cuda)

            spec.loader.exec_module = exec_module
        return spec


if os.environ.get("ENVSOLVE_BUILD_FOR"):
    sys.meta_path.insert(0, _AfterTorch())
