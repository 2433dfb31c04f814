import gzip
import io
import os
import tarfile
import uuid
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swaygraph.errors import InputError
from swaygraph.utils.text import decoded
from swaygraph_loaders.lists import read_pairs, read_users
from swaygraph_loaders.readers import unpacking
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import day, table

CLEAN = "user,item,time\n007,café,2024-01-02\nNA,1e5,2024-01-13\n"
ROWS = [["007", "café", day(2)], ["NA", "1e5", day(13)]]
BIG = 9_007_199_254_740_993  # the first integer that a float cannot hold


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 1),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", ").replace("café", '"café"'),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN + CLEAN,
        "Check-ins; of May, by user, and more, and more\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "::"),
        "# Exported by us, today, at noon, in full\n% 2 rows\n" + CLEAN,
        "# Made today, by hand, in full\n# " + CLEAN,
        f"Here you are:\n```csv\n{CLEAN}```\nAnything else?",
        CLEAN.replace(",", " | ").replace("\n", "\n-----+---+---\n", 1) + "(2 rows)\n\n",
        CLEAN.replace("user,item,time", "user_id:token,item_id:token,timestamp:float"),
        "Exported,2024-05-01,\nWho,,When\n" + CLEAN,
        CLEAN.replace("user,item,time", '"User ID","VENUE","Timestamp"'),
        CLEAN.replace("user,item,time", 'memberId,event_id,created_at,"a,\nnote"'),
        'user,item,"a\nnote",time\n007,café,,2024-01-02\nNA,1e5,"",2024-01-13',
        "date,time,item,user\n2024-01-02,0:00,café,007\n2024-01-13,12:00 AM,1e5,NA",
    ],
)
def test_text_saved_another_way_gives_the_same_rows(read, text):
    assert read("actions", text) == ROWS


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst", "zip", "tar.gz"])
def test_compressed_files(read, tmp_path, suffix):
    table(CLEAN).to_csv(path := tmp_path / f"a [1].csv.{suffix}", index=False)
    assert read("actions", path) == ROWS
    with pytest.raises(InputError, match="cut"):
        read("actions", path.read_bytes()[:40], f"cut.csv.{suffix}")


def test_an_archive_of_two_files_is_refused(read, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped,
        tarfile.open(tmp_path / "a.tar", "w") as tar,
    ):
        for name in ("a.csv", "b.csv"):
            zipped.write(tmp_path / "a.csv", name)
            tar.add(tmp_path / "a.csv", name)
    for name in ("a.zip", "a.tar"):
        with pytest.raises(InputError, match="exactly one file"):
            read("actions", tmp_path / name)


def test_a_pipe(read):
    out, into = os.pipe()
    os.write(into, CLEAN.encode())
    os.close(into)
    assert read("actions", [f"/dev/fd/{out}"]) == ROWS
    os.close(out)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_usual_encodings_need_no_flag(read, encoding):
    assert read("actions", CLEAN.encode(encoding)) == ROWS
    assert read("users", '[{"user": "é"}]'.encode(encoding), "a.json") == [["é"]]


def test_another_encoding_is_named_and_leaves_unicode_alone(read):
    for saved in ("cp1251", "utf-8", "utf-16"):
        assert read("users", "user\nЮлия".encode(saved), encoding="cp1251") == [["Юлия"]]


@given(st.text("aé王😀ŁИعก\u0308İ★€@#%", min_size=1), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_taken_for_anything_else(text, encoding):
    assert decoded(text.encode(encoding)) == text


@given(st.lists(st.tuples(*[st.text(",;|\t\n\"' aé#", max_size=6)] * 2), max_size=6), st.data())
def test_any_text_survives_any_separator(tmp_path_factory, cells, data):
    rows = pd.DataFrame([(f"{n}{a}.", f".{b}.") for n, (a, b) in enumerate(cells)], dtype="str")
    rows = rows.reindex(columns=[0, 1]).set_axis(["item", "name"], axis=1)
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows.to_csv(path, sep=data.draw(st.sampled_from(",;|")), index=False)
    found = check_tables({"items": path})["items"].rows
    assert found.to_numpy().tolist() == rows.to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "text", "message", "flags", "rows"),
    [
        ("friends", "a,b\nc,d", "has 'a', 'b'.*--header user,friend", {"header": "user,friend"}, 2),
        ("friends", "a,b\nc,d", "--column user=NAME", {"columns": {"user": "a", "friend": "B"}}, 1),
        ("friends", "user friend\nc d", "--separator", {"separator": " "}, 1),
        ("friends", "Made,today\nuser,friend\nc,d", "--header-row 2", {"header_row": 2}, 1),
        ("users", "who,role\na,user\nb,admin", "row above", {"columns": {"user": "who"}}, 2),
        (
            "follows",
            "source,target\na,b",
            "no column 'follower'",
            {"columns": {"follower": "source", "followee": "target"}},
            1,
        ),
        ("actions", "uid,venue,event\na,b,c", "item=NAME", {"columns": {"item": "event"}}, 1),
        ("actions", "user,item,day\na,b,3", "--column time=", {"columns": {"time": ""}}, 1),
        ("users", 'user\tname\na\t"Al\nb\tBo\nc\tCy"', "line 2", {"quotes": False}, 3),
        ("users", 'user,name\na,Al\nb,"Bo\nc,Cy', "line 3.*--no-quotes", {"quotes": False}, 3),
        ("users", "user,name\na,Al\nb,Bo,Jr", "line 3 has more fields", {"skip_invalid": True}, 1),
        ("users", "user\na\nb,c,d,e,f", "line 3 has more fields", {"skip_invalid": True}, 1),
        (
            "scores",
            "user;time;trait;value\na;2024-01-01;x;1,234",
            "-comma",
            {"decimal_comma": 1},
            1,
        ),
    ],
)
def test_a_doubt_is_named_and_a_flag_settles_it(read, name, text, message, flags, rows):
    with pytest.raises(InputError, match=message):
        read(name, text)
    assert len(read(name, text, **flags)) == rows


def test_a_mapping_that_no_file_has_is_a_mistake(read):
    with pytest.raises(InputError, match="No file has the column 'tittle'"):
        read("items", "item,title\nx,X", columns={"items.name": "tittle"})
    with pytest.raises(InputError, match="no table has 'nmae'"):
        read("items", "item,title\nx,X", columns={"nmae": "title"})


def test_our_own_names_win_and_make_looser_ones_count_for_nothing(read):
    assert read("actions", "user_id,user,item,rating\n1,a,x,5") == [["a", "x"]]
    assert read("items", "item,title,lat,lon\nx,X,1,2") == [["x"]]
    assert read("items", "id,title,lat,lng\nx,X,1,2") == [["x", "X", 1, 2]]
    assert read("follows", "user,follower\nstar,fan") == [["fan", "star"]]
    assert read("follows", "user,following\nfan,star") == [["fan", "star"]]


def test_a_long_row_is_never_cut_to_fit(read):
    text = 'item,name,category\nw,Jazz, live,\nx,"Two\nlines"\n\ny,a,b,c,d,e\nz,Z,c'
    with pytest.raises(InputError, match=r"(?s)line 2 has more fields.*--skip-invalid"):
        read("items", text)
    assert read("items", text, skip_invalid=True) == [["x", "Two\nlines", None], ["z", "Z", "c"]]
    assert read.checked.rejected[["item", "line"]].to_numpy().tolist() == [["w", 2], ["y", 6]]


def test_a_fault_is_on_its_own_line_after_cells_of_several_lines(read):
    start = 'item,name\nx,"Two\nlines"\n'
    with pytest.raises(InputError, match="line 4 has more fields"):
        read("items", start + "y,a,b\n")
    with pytest.raises(InputError, match="line 4 has a quote"):
        read("items", start + 'y,"a\n' + "z,b\n" * 50_000)
    read("items", start + '"y,1",a,"b\nc"\nz,a,b\n', skip_invalid=True)
    assert read.checked.rejected[["item", "line"]].to_numpy().tolist() == [["y,1", 4], ["z", 6]]


def test_a_long_row_is_found_where_pandas_begins_a_new_chunk(read):
    with pytest.raises(InputError, match=f"line {2**18 + 1} has more fields"):
        read("friends", "user,friend\n" + "a,b\n" * (2**18 - 1) + "c,d,e\n")


def test_decimal_commas_count_where_nothing_else_is_possible(read):
    assert read("items", "item;latitude;longitude\nx;45,464;\u22129,1") == [["x", 45.464, -9.1]]
    scores = "user;time;dimension;score\na;2024-01-01;x;1,234\na;2024-01-01;y;"
    assert [row[3] for row in read("scores", scores + "0,5")] == [1.234, 0.5]
    with pytest.raises(InputError, match="1,234"):
        read("scores", scores + "0.5")


def test_accents_stay_as_typed_unless_they_are_to_be_composed(read):
    text = "user,name\nzo\u00eb,\nzoe\u0308,e\u0301\nal,"
    assert len(read("users", text)) == 3
    assert read("users", text, compose_accents=True) == [["zo\u00eb", "\u00e9"], ["al", None]]


def test_only_in_text_is_a_row_like_the_header_passed_over(read):
    assert read("users", "user,name\nuser,name\nuser,Al") == [["user", "Al"]]
    assert read.checked.given == 1
    assert read_pairs(table("user,item\nuser,item")).to_numpy().tolist() == [["user", "item"]]


def test_a_null_from_a_database_is_blank(read):
    assert read("users", "user,name,contactable\na,\\N,f") == [["a", None, False]]
    with pytest.raises(InputError, match="no friend"):
        read("friends", "user,friend\na,\\N")


def test_parquet_keeps_every_digit_even_beside_a_null(read):
    content = parquet(user=pa.array([BIG, None, 2**64 - 1], pa.uint64()), item=[7.0, 8.0, 9.0])
    rows = read("actions", content, "a.parquet", skip_invalid=True)
    assert rows == [[str(BIG), "7"], [str(2**64 - 1), "9"]]
    assert read.checked.rejected["line"].tolist() == [2]
    with pytest.raises(InputError, match="too large"):
        read("users", parquet(user=[float(BIG)]), "a.parquet")


def test_parquet_types(read):
    key = uuid.uuid4()
    for column, expected in [
        (pa.array([Decimal("7.00")]), "7"),
        (pa.array([b"007"]), "007"),
        (pa.array(["007"]).dictionary_encode(), "007"),
        (pa.array([key.bytes], pa.uuid()), str(key)),
    ]:
        assert read("users", gzip.compress(parquet(user=column)), "a.parquet.gz") == [[expected]]
    content = parquet(
        item=[1, 2],
        tags=[["a", "b"], None],
        opens_at=[date(2024, 1, 2), None],
        starts_at=pa.array([day(3), None], pa.timestamp("ms", "Asia/Tokyo")),
        closes_at=[day(4) // 1000, None],
        other=[{"a": 1}, None],
    )
    expected = [["1", "a|b", day(2), day(3), day(4)], ["2", None, None, None, None]]
    assert read("items", content, "a.PARQUET") == expected


def test_json_lines_keep_ids_as_typed(read):
    lines = [
        '{"user": 9999999999999999999, "item": "007", "ts": 1704153600, "more": {"a": [1]}}',
        "",
        '{"item": 7.0, "user": "2024-01-01", "ts": "2024-01-02T01:00:00+01:00"}',
        '{"user": 5,',
        '{"item": 1, "ts": 1704153600}',
    ]
    with pytest.raises(InputError, match=r"(?s)JSON object \(first at line 4.*no user.*line 5"):
        read("actions", "\n".join(lines), "a.jsonl")
    assert read("actions", "\n".join(lines), "a.jsonl", skip_invalid=True) == [
        ["9999999999999999999", "007", day(2)],
        ["2024-01-01", "7", day(2)],
    ]
    with pytest.raises(InputError, match="too large"):
        read("users", '{"user": 1.2345678901234568e+18}', "a.jsonl")
    with pytest.raises(InputError, match="line 1 is not a JSON object"):
        read("users", '"user"', "a.json")


def test_a_workbook(read):
    header = ["User ID", "Venue", "Date"]
    rows = [["Report"], [], header, ["007", "café", date(2024, 1, 2)], [], [12, 1.5, "13 Jan 2024"]]
    expected = [ROWS[0], ["12", "1.5", day(13)]]
    assert read("actions", workbook(Notes=[["Hello"]], Empty=[], Data=rows), "a.xlsx") == expected
    both = workbook(May=rows, June=[header, ["a", "x", datetime(2024, 1, 2, 1)]])
    with pytest.raises(InputError, match="--sheet"):
        read("actions", both, "a.xlsx")
    assert read("actions", both, "a.xlsx", sheet="June", timezone="CET") == [["a", "x", day(2)]]
    with pytest.raises(InputError, match=r"sheet 'Data'.*no item \(first at row 7"):
        read("actions", workbook(Data=[*rows, ["a"]]), "a.xlsx")
    with pytest.raises(InputError, match=r"1 of 2 rows has an error.*row 3"):
        read(
            "users", workbook(A=[["user", "name", "x"], ["a", "", "#N/A"], ["b", "#N/A"]]), "a.xlsx"
        )
    assert read("users", workbook(A=[["user"]]), "a.xlsx") == []
    with pytest.raises(InputError, match="too large"):
        read("users", workbook(Data=[["user"], ["a"], [1234567890123456]]), "a.xlsx")
    assert read("friends", workbook(A=[[1, 2]]), "a.xlsx", header="user,friend") == [["1", "2"]]


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.parquet", "a.jsonl", "a.csv", "a.zip"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 not really"])
def test_a_file_that_is_not_what_it_says_is_named(read, name, content):
    with pytest.raises(InputError, match=name):
        read("users", content, name)


def test_several_files_and_globs_are_read_in_order(read, tmp_path):
    (tmp_path / "u2.csv").write_text("name;user_id\nNew;7")
    (tmp_path / "u1.parquet").write_bytes(parquet(user=[7], name=["Old"]))
    assert read("users", tmp_path / "u*") == [["7", "New"]]
    assert read("users", [tmp_path / "u2.csv", tmp_path / "u1.parquet"]) == [["7", "Old"]]
    with pytest.raises(InputError, match="differ in having a column 'name'"):
        read("users", [tmp_path / "u2.csv", table("user\na")])
    with pytest.raises(InputError, match="none matches"):
        read("users", tmp_path / "v*")


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="at most 1,000,000 characters"):
        read("users", "user,name\na," + "n" * 1_000_001)
    with pytest.raises(InputError, match="16,384 columns"):
        read("users", "user" + "," * 20_000)
    monkeypatch.setattr(unpacking, "FREE_BYTES", 10_000)
    swollen = b"user\n" + b"a" * 5_000_000
    with pytest.raises(InputError, match="200 times its size"):
        read("users", gzip.compress(swollen), "a.csv.gz")
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", swollen)
    with pytest.raises(InputError, match="200 times its size"):
        read("users", book.getvalue(), "a.xlsx")
    monkeypatch.setattr(unpacking, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="more than the limit"):
        read("actions", CLEAN)


def test_lists_take_the_same_files_and_may_be_empty(tmp_path):
    (tmp_path / "pairs.xlsx").write_bytes(workbook(A=[["member", "event id"], [7, "x"], [7, "x"]]))
    assert read_pairs(tmp_path / "pairs.xlsx").to_numpy().tolist() == [["7", "x"]] * 2
    (tmp_path / "users.csv").write_text("user\n")
    assert read_users(tmp_path / "users.csv").dtypes.to_dict() == {"user": "str"}
    assert read_users(tmp_path / "users.csv").empty
    assert read_users(pd.DataFrame({"user": []})).empty
