import pytest

from swaygraph_loaders.formats import Reading
from swaygraph_loaders.validation.checking import check_tables


@pytest.fixture
def read(tmp_path):
    """Check text or bytes as a file, or any other input as it is. Gives the rows as lists."""

    def run(table, content, name="input.csv", format=None, **flags):
        if isinstance(content, str | bytes):
            path = tmp_path / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        reading = Reading(flags=flags | {"format": format})
        run.checked = check_tables({table: content}, reading)[table]
        rows = run.checked.rows
        return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()

    return run
