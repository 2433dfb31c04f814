"""Who may be contacted. No model sees this."""

import pandas as pd

from swaygraph.store import exclusions
from swaygraph.store.connection import Connection
from swaygraph.store.read.extract import read_user_rows

_COLUMNS = {"user": "str", "name": "str", "contactable": "bool"}


def read_contacts(connection: Connection) -> pd.DataFrame:
    """The `name` and `contactable` of every user who is not excluded, by sorted id."""
    users = read_user_rows(connection, "contacts/users", _COLUMNS)
    return users.drop(exclusions.listed(connection), errors="ignore")
