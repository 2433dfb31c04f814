"""The command line, in a process that signals itself at a chosen point.

python doomed.py SIGNAL MODULE:FUNCTION CALLS WORD...

The signal comes just after that function returns for the CALLS-th time. Transactions are small, so
that a small town takes several.
"""

import os
import signal
import sys
from functools import partial
from importlib import import_module
from itertools import count

from swaygraph.runs import artifact
from swaygraph.store import columns
from swaygraph.store.ingest import load
from swaygraph_jobs.cli import main

if __name__ == "__main__":
    _, name, point, calls, *sys.argv[1:] = sys.argv
    artifact._ROWS_PER_PART = 1000
    load.write_batches = partial(columns.write_batches, size=1000)
    place, _, function = point.partition(":")
    module, counter = import_module(place), count(1)
    original = getattr(module, function)

    def doomed(*arguments, **named):
        result = original(*arguments, **named)
        if next(counter) == int(calls):
            os.kill(os.getpid(), signal.Signals[name])
        return result

    setattr(module, function, doomed)
    main()
