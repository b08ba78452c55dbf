"""How many cores this process may use, and how worker processes share them."""

import os
import signal


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def become_a_worker() -> None:
    """Ctrl-C is the parent's to handle. Each core has a worker, so NumPy's own threads would only fight over them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    import numpy  # noqa: F401  Only a library that is loaded can be limited.
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")
