"""Who may be contacted. No model sees this."""

import pandas as pd

from swaygraph.store import exclusions
from swaygraph.store.columns import BATCH, pages
from swaygraph.store.connection import Connection
from swaygraph.store.read.extract import all_nodes

_COLUMNS = {"user": "str", "name": "str", "contactable": "bool"}


def read_contacts(connection: Connection) -> pd.DataFrame:
    """The `name` and `contactable` of every user who is not excluded, by sorted id."""
    rows = [
        row
        for page in pages(all_nodes(connection, "users"), BATCH)
        for row in connection.row("contacts/users", nodes=page)["rows"]
    ]
    users = pd.DataFrame(rows, columns=list(_COLUMNS), dtype=object).astype(_COLUMNS)
    return users.set_index("user").drop(exclusions.listed(connection), errors="ignore").sort_index()
