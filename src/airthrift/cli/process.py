"""Settings of the whole process, which a program may make and a library may not."""

import gc
import os
import warnings

import platformdirs

_ALLOCATIONS_A_COLLECTION = 200_000
"""Importing and compiling make millions of lasting objects, which Python's 700 scans in vain."""


def tune_process() -> None:
    """Collect garbage less often, and have JAX keep what it compiles. Workers inherit the cache."""
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    folder = platformdirs.user_cache_path("airthrift") / "jax"
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    # A cache that cannot be used costs only time.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
