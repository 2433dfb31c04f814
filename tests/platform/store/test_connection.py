import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.helpers import execute

SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"


def wait_until(graph, running):
    listing = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $query"
    deadline = time.monotonic() + (60 if running else 5)
    while bool(execute(graph, listing, query=SLOW)) != running:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_slow_query_on_both_sides(graph, number):
    job = subprocess.Popen(
        [sys.executable, "-m", "swaygraph_jobs", "query", "--cypher", SLOW],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(graph, running=True)
        job.send_signal(number)
        assert job.wait(5) == 128 + number
        wait_until(graph, running=False)
    finally:
        job.kill()


def test_so_does_an_interrupt_of_the_drivers_other_users(graph):
    """The GDS client is one."""

    def interrupt():
        wait_until(graph, running=True)
        os.kill(os.getpid(), signal.SIGUSR1)

    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        execute(graph, SLOW)
    signal.signal(signal.SIGUSR1, previous)
    wait_until(graph, running=False)
