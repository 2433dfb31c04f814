import os
import traceback
from pathlib import Path

import pandas as pd
import pytest
from pydantic import SecretStr

from swaygraph.errors import InputError, ServerError
from swaygraph.settings import read_settings
from swaygraph_jobs.output.exporting import require_output, write_table
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.lists import read_users
from swaygraph_loaders.readers import database
from swaygraph_loaders.validation.checking import check_tables
from tests import postgres
from tests.helpers import day, ending_lately, execute

BIG = 2**53 + 1


@pytest.fixture(scope="module")
def postgres_url():
    with postgres.running() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    is_sqlite = request.param == "sqlite"
    url = "sqlite:///shop.db" if is_sqlite else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("SWAYGRAPH_DATABASE_URL", url)
    if not is_sqlite:
        sql("DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    return url


def connected():
    return database.connected("test", SecretStr(os.environ["SWAYGRAPH_DATABASE_URL"]))


def sql(*statements):
    with connected() as connection, connection.begin():
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        return sorted(map(tuple, result)) if result.returns_rows else None


def read(table, query, **source):
    settings = read_settings(sources={table: {"query": query, **source}})
    rows = check_tables({table: f"db:{table}"}, Reading(settings))[table].rows
    return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()


def test_a_query_is_read_in_chunks_as_a_file_would_be(url, monkeypatch):
    monkeypatch.setattr(database, "ROWS_PER_CHUNK", 2)
    chunks, compact = [], database.compact
    monkeypatch.setattr(database, "compact", lambda rows: chunks.append(len(rows)) or compact(rows))
    sql(
        "CREATE TABLE orders (buyer BIGINT, event_id TEXT, at TIMESTAMP, ok INT, amount NUMERIC)",
        f"""INSERT INTO orders VALUES ({BIG}, '007', '2024-01-02 01:00', 1, NULL),
            (NULL, NULL, NULL, NULL, NULL), (7, '''=é', '2024-01-03 01:00', 0, 12.50)""",
    )
    query = "SELECT * FROM orders WHERE coalesce(event_id, '') NOT LIKE '% :x%';"
    options = {"columns": {"user": "buyer", "status": "ok"}, "yes": 1, "no": 0, "timezone": "CET"}
    assert read("actions", query, **options) == [
        [str(BIG), "007", day(2), True, None],
        ["7", "'=é", day(3), False, 12.5],
    ]
    assert chunks == [2, 1]
    assert read("actions", "SELECT * FROM orders WHERE ok > 1", **options) == []
    with pytest.raises(InputError, match=r"db:users: the database failed: .*nowhere"):
        read("users", "SELECT * FROM nowhere")


def test_postgres_types_and_a_cursor_on_the_server(postgres_url):
    query = """SELECT 7.00 AS item, ARRAY['a', 'b c'] AS tags, DATE '2024-01-02' AS opens_at,
        TIMESTAMPTZ '2024-01-03 02:00+02' AS starts_at, TIMESTAMPTZ 'infinity' AS closes_at,
        (SELECT count(*) FROM pg_cursors WHERE statement LIKE 'DECLARE%') AS capacity"""
    ((*row, closes, cursors),) = read("items", query, url=postgres_url)
    assert (row, closes > 200 * 10**12, cursors) == (["7", "a|b c", day(2), day(3)], True, 1)
    key = "00000000-0000-0000-0000-00000000000a"
    query = f"SELECT UUID '{key}' AS user_id, ARRAY[1, 2] AS friends"
    assert read("friends", query, url=postgres_url) == [[key, "1"], [key, "2"]]


def test_a_list_replaces_an_earlier_one_and_nothing_else(url):
    out = Path('db:Invited "x"; --')
    listed = pd.DataFrame({"user": ["007", "=a'); --"], "why": ["b", None], "chance": [0.5, 0.25]})
    for rows in (listed[:0], pd.concat([listed] * 400), listed):
        write_table(rows, out)
    table = '"Invited ""x""; --"'
    stored = [("007", "b", 0.5), ("=a'); --", None, 0.25)]
    assert sql(f"SELECT * FROM {table}") == stored
    with pytest.raises(InputError, match="holds something else"):
        write_table(listed[["user"]], out)
    sql(f"CREATE UNIQUE INDEX once ON {table} (chance)")
    with pytest.raises(InputError, match="the database failed"):
        write_table(listed.assign(chance=1), out)
    assert sql(f"SELECT * FROM {table}") == stored
    settings = read_settings(sources={"lists": {"query": f"SELECT * FROM {table}"}})
    assert read_users("db:lists", settings=settings)["user"].tolist() == ["007", "=a'); --"]


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (lambda url: url.replace("/x", "/y"), ServerError),
        (lambda url: url.replace("/postgres", f"/{postgres.PASSWORD}"), ServerError),
        (lambda url: url + "?password=hunter2&nonsense=1", ServerError),
        (lambda url: url.replace(":hunter2/x", ":p@hunter2"), InputError),
        (lambda url: url.partition("@")[0], InputError),
        (lambda url: url.replace("://", " "), InputError),
        (lambda url: url.replace("postgresql", "nosuch"), InputError),
    ],
)
def test_no_failure_shows_the_password(postgres_url, spoil, error, monkeypatch, caplog):
    monkeypatch.setenv("SWAYGRAPH_DATABASE_URL", spoil(postgres_url))
    caplog.set_level("DEBUG")
    for job in (lambda: read("users", "SELECT 1"), lambda: require_output("db:list")):
        with pytest.raises(error) as failure:
            job()
        said = "".join(traceback.format_exception(failure.value))
        assert "hunter2" not in said + caplog.text + repr(read_settings())


def test_a_lost_connection_is_worth_another_try(postgres_url):
    with pytest.raises(ServerError):
        read("users", "SELECT pg_terminate_backend(pg_backend_pid())", url=postgres_url)


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_night_from_a_database_and_a_list_back_to_it(url, graph, town, command):
    tables = ending_lately(town.tables)
    with connected() as connection, connection.begin():
        for name in ("friends", "actions"):
            tables[name].to_sql(name, connection, index=False, method="multi", chunksize=500)
    Path("swaygraph.toml").write_text(
        'model = "friend-count"\n'
        '[sources.friends]\nquery = "SELECT * FROM friends"\n'
        '[sources.orders]\ntable = "actions"\nquery = "SELECT * FROM actions"\n'
        '[sources.some]\ntable = "lists"\nquery = "SELECT friend AS user FROM friends LIMIT 30"\n'
        '[sources.guests]\ntable = "actions"\nfiles = "party*"\nitem = "party"\nskip_invalid = true'
    )
    (folder := graph.settings.inbox_folder).mkdir(parents=True)
    (folder / "party.csv").write_text("user,time\nann,2024-01-01\n,2024-01-01")
    os.utime(folder / "party.csv", (0, 0))
    with type(graph)() as configured:
        configured.run_night()
        assert configured.load(dry_run=True)["new"].tolist() == [0, 0]
        with pytest.raises(InputError, match="Nothing to load"):
            configured.load(remove=True)
    assert execute(graph, "MATCH ()-[a:ACTED_ON]->() RETURN count(a)") == {(len(town.actions) + 1,)}
    assert len(list(folder.glob("skipped/*.csv"))) == 1
    command("audience", "party", "--only", "db:some", "--out", "db:public.invited")
    assert set() < set(sql('SELECT "user" FROM invited')) <= set(sql("SELECT friend FROM friends"))
