from swaygraph_jobs.api import Swaygraph as Swaygraph
