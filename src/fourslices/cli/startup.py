"""Keep a command from importing what it will never use."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec


def defer_numpy_extras() -> None:
    """SciPy imports every name in numpy, and these two cost a sixth of a `build`. They now load on first use.

    That is not safe between threads, so defer nothing that a command may use.
    """
    import numpy

    for name in ("f2py", "testing"):
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            module = sys.modules[spec.name] = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
