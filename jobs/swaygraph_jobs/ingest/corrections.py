"""What it means to replace a table, and when that looks like a mistake."""

from collections.abc import Iterator, Mapping

from swaygraph.schema.interpretation import Attributes
from swaygraph.schema.tables import NODE_TABLES, TABLES, Tables, ids_in
from swaygraph.store.connection import Connection
from swaygraph.store.ingest.diff import Difference
from swaygraph.store.ingest.stored_rows import not_contactable
from swaygraph.store.probes import edge_count
from swaygraph_loaders.validation.checking import Checked

_FEW_ROWS = 10


def as_full_state(tables: Tables, attributes: Attributes) -> Tables:
    """The tables with blanks for all that they leave unsaid, so that stored values are cleared."""
    full = {}
    for name, rows in tables.items():
        table = TABLES[name].with_attributes(getattr(attributes, name, ()))
        if name in NODE_TABLES:  # whoever the other files name is kept, with no details
            (column,) = table.ids
            rows = rows.set_index(column).reindex(ids_in(tables, name)).reset_index(names=column)
        # Leaving out a column must not make people contactable who had asked not to be.
        unsaid = [column for column in table.optional if column not in (*rows, "contactable")]
        rows = table.with_blanks(rows, unsaid)
        full[name] = rows.fillna({"status": True})
    return full


def keeping_refusals(connection: Connection, tables: Tables) -> Tables:
    """Only a yes makes someone contactable again, so a blank takes on a stored no."""
    rows = tables.get("users")
    if rows is None or "contactable" not in rows or not rows["contactable"].hasnans:
        return tables
    refused = not_contactable(connection, rows["user"][rows["contactable"].isna()])
    contactable = rows["contactable"].mask(rows["user"].isin(refused), False)
    return {**tables, "users": rows.assign(contactable=contactable)}


def doubts_about(
    connection: Connection, differences: Mapping[str, Difference], checked: Mapping[str, Checked]
) -> Iterator[str]:
    """A file that was cut short, or is only today's part, looks like a wish to remove the rest."""
    for name, change in differences.items():
        count = len(change.removed)
        removal = f"Replacing {name} removes {count:,} of the {change.stored:,} stored"
        if _is_large(count, change.stored):
            yield f"{removal}."
        elif change.edges and _is_large(change.edges, edge_count(connection)):
            yield f"{removal}, and {change.edges:,} relationships with them."
        elif count and len(checked[name].rejected):
            yield f"{removal}, which may only be missing because their rows were invalid."


def _is_large(part: int, whole: int) -> bool:
    return part > whole / 2 or part > max(_FEW_ROWS, whole / 10)
