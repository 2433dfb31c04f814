"""A first load through the offline importer, beside the same load through Bolt.

python -m benchmarks.first_load FOLDER [offline] [online]

FOLDER has friends.csv and actions.csv. Each way begins with an empty home, and starts its server.
"""

import math
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import scratch_graph, seconds, tables_in
from swaygraph.workspace import bulk_import

LEAST_ROWS = {"offline": 0, "online": math.inf}

if __name__ == "__main__":
    for way in sys.argv[2:] or LEAST_ROWS:
        vars(bulk_import).update(LEAST_ROWS=LEAST_ROWS[way])
        with scratch_graph() as graph:
            print(f"{way}: {seconds(partial(graph.load, **tables_in(Path(sys.argv[1])))):.1f} s")
