import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from swaygraph.errors import ServerError
from swaygraph.server.jars import Jar, fetch
from swaygraph.settings import read_settings

JAR = Jar("org.example", "thing", "1.0", "", hashlib.sha256(b"right").hexdigest())


@pytest.fixture
def mirror(tmp_path):
    served = tmp_path / "mirror/org/example/thing/1.0/thing-1.0.jar"
    served.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{web.server_port}"
        yield served, read_settings(cache=tmp_path / "cache", maven_mirror=url)
        web.shutdown()


def test_a_jar_is_fetched_once_and_again_only_if_damaged(mirror):
    served, settings = mirror
    served.write_bytes(b"right")
    (cached,) = fetch([JAR], settings)
    cached.write_bytes(b"rig")
    assert fetch([JAR], settings)[0].read_bytes() == b"right"
    served.unlink()
    assert fetch([JAR], settings) == [cached]


def test_a_missing_or_altered_jar_is_refused(mirror):
    served, settings = mirror
    with pytest.raises(ServerError, match="Could not download"):
        fetch([JAR], settings)
    served.write_bytes(b"wrong")
    with pytest.raises(ServerError, match="wrong SHA-256"):
        fetch([JAR], settings)
    served.write_bytes(b"right")
    assert fetch([JAR], settings)[0].read_bytes() == b"right"
