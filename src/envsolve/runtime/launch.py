"""Run a module of this package on any Python: `python -I launch.py install ...`.

The folder above may be a checkout, so it is kept off sys.path, where it could shadow the standard library.
"""

import importlib
import os
import sys
import types


def main() -> int:
    parent = types.ModuleType("envsolve_setup")
    parent.__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
    sys.modules[parent.__name__] = parent
    command = importlib.import_module("envsolve_setup.runtime." + sys.argv[1])
    return int(command.main(sys.argv[2:]))


if __name__ == "__main__":
    sys.exit(main())
