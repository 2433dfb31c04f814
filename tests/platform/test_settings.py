from pathlib import Path

import pytest

from swaygraph.errors import InputError
from swaygraph.settings import read_settings
from swaygraph.times import DAY, parse_duration, parse_time


def test_arguments_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("swaygraph.toml").write_text('model = "a"\nhorizon = "1d"\nneo4j_uri = "bolt://file"')
    monkeypatch.setenv("SWAYGRAPH_HORIZON", "2d")
    monkeypatch.setenv("NEO4J_URI", "bolt://environment")
    settings = read_settings(neo4j_uri="bolt://argument")
    assert (settings.model, settings.horizon, settings.neo4j_uri) == ("a", "2d", "bolt://argument")
    assert read_settings().neo4j_uri == "bolt://environment"


@pytest.mark.parametrize(
    ("text", "message"), [('modle = "a"', "modle: no such setting"), ("model =", "swaygraph.toml")]
)
def test_a_faulty_file_is_named(tmp_path, monkeypatch, text, message):
    monkeypatch.chdir(tmp_path)
    Path("swaygraph.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    Path("swaygraph.toml").write_bytes('inbox = "café"\r\nkeep_runs = 3\r\n'.encode(encoding))
    assert (read_settings().inbox.name, read_settings().keep_runs) == ("café", 3)


def test_times_and_durations():
    assert parse_time("1970-01-02") == parse_time("1970-01-02T02:00:00+02:00") == DAY
    assert parse_duration("2w") == parse_duration("336h") == 14 * DAY
    for bad in ("30", "0d", "-1d", "1m"):
        with pytest.raises(InputError, match="duration"):
            parse_duration(bad)
