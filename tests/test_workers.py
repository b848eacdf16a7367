"""Work that is spread over several processes."""

import os
import time

import pytest

from fourslices.workers import in_parallel


def stop_after_the_first(lot):
    if lot[0]:
        time.sleep(0.5)
        os._exit(1)
    return lot


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_workers_that_stop_after_their_parent_gives_up_print_no_traceback():
    """Ctrl+C reaches the parent and the workers in either order."""
    results = in_parallel(stop_after_the_first, list(range(40)), 1, jobs=2)
    assert next(results) == 0
    results.close()
