"""Python programs in processes of their own, forked from one that has imported the libraries.

A new interpreter spends seconds on those imports. Our own modules are still imported anew.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

LIBRARIES = """pytest pandas pyarrow.parquet numba neo4j pydantic_settings typer
    scipy.stats sklearn.linear_model sklearn.metrics matplotlib.figure torch_geometric"""

_forkserver = multiprocessing.get_context("forkserver")
_forkserver.set_forkserver_preload(LIBRARIES.split())


def run_module(module, *words, cwd="."):
    """What `python -m module words...` gives."""
    argv = [module, *map(str, words)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        arguments = argv, Path(cwd).resolve(), dict(os.environ), outputs
        process = _forkserver.Process(target=_main, args=arguments)
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        return CompletedProcess(argv, process.exitcode, *map(Path.read_text, outputs))


def _main(argv, cwd, environment, outputs):
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[:] = argv
    sys.dont_write_bytecode = False
    runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
