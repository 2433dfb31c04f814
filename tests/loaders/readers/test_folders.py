import pandas as pd
import pytest

from swaygraph.errors import InputError
from tests.helpers import day

ROWS = [["a", "x", day(1)], ["b", "y", day(3)]]


def write(folder, files):
    for name, rows in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(rows, str):
            path.write_text(rows)
        else:
            pd.DataFrame([rows]).to_parquet(path)
    return folder


def test_a_folder_of_parts(read, tmp_path):
    parts = {
        "part-0.csv": "user_id,item_id,ts\na,x,2024-01-01 00:00:00 UTC",
        "part-1.snappy.parquet": {"user_id": "b", "item_id": "y", "ts": "2024-01-03"},
        "part-2.csv": "",
        "_SUCCESS": "",
        ".part-0.csv.crc": "?",
        "_temporary/part-0.csv": "user_id,item_id,ts\nc,z,2024-01-01",
    }
    folder = write(tmp_path / "actions [1].parquet", parts)
    assert read("actions", folder) == ROWS
    folder = folder.rename(tmp_path / "actions")
    assert read("actions", folder / "*") == read("actions", folder / "**/*") == ROWS
    assert read("actions", [folder / name for name in ("_SUCCESS", "part-0.csv")]) == ROWS[:1]
    (folder / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta table"):
        read("actions", folder)


@pytest.mark.parametrize(
    ("folders", "columns"),
    [
        ("date=2024-01-0{day}", "user item"),
        ("year=2024/month=1/day={day}", "user item"),
        ("event_id={item}/time=2024-01-0{day} 00%3A00%3A00", "user"),
        ("date=2020-02-02/region=__HIVE_DEFAULT_PARTITION__", "user item ts"),
        ("date=2024-01-0{day}", "user item time"),
    ],
)
@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_folders_named_key_and_value_are_columns(read, tmp_path, folders, columns, kind):
    for user, item, number in [("a", "x", 1), ("b", "y", 3)]:
        row = {"user": user, "item": item, "ts": f"2024-01-0{number}", "time": "0:00"}
        row = {name: row[name] for name in columns.split()}
        content = row if kind == "parquet" else f"{','.join(row)}\n\n{','.join(row.values())}\n"
        write(tmp_path / "t", {f"{folders.format(day=number, item=item)}/{user}.{kind}": content})
    assert read("actions", tmp_path / "t") == read("actions", tmp_path / f"t/**/*.{kind}") == ROWS


@pytest.mark.parametrize("folder", ["date=2024-01-01", "year=2024/month=1/day=1"])
def test_the_day_of_an_export_is_not_when_its_ties_began(read, tmp_path, folder):
    write(tmp_path, {f"{folder}/0.csv": "user_id,friend_id\na,b"})
    assert read("friends", tmp_path) == [["a", "b"]]
