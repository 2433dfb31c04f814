"""The jars of Neo4j and GDS: fetched once, checked against jars.lock, and shared by all homes."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from swaygraph.errors import ServerError
from swaygraph.settings import Settings
from swaygraph.utils.progress import log, track

GDS_GROUP = "org.neo4j.gds"
BROWSER_GROUP = "org.neo4j.client"
LOCK = Path(__file__).with_name("jars.lock")


class Jar(NamedTuple):
    group: str
    name: str
    version: str
    classifier: str
    sha256: str

    @property
    def file_name(self) -> str:
        # With the group, because Neo4j and GDS have jars of the same name.
        return "-".join(filter(None, self[:4])) + ".jar"

    def matches(self, path: Path) -> bool:
        return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def locked_jars(browser: bool = False) -> list[Jar]:
    every = (Jar(*line.split(":")) for line in LOCK.read_text().split())
    return [jar for jar in every if browser or jar.group != BROWSER_GROUP]


def fetch(jars: list[Jar], settings: Settings) -> list[Path]:
    """The jars' paths in the cache. Any that is missing or damaged is downloaded."""
    folder = (settings.cache or platformdirs.user_cache_path("swaygraph")) / "jars"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "fetch.lock"):
        missing = [jar for jar in jars if not jar.matches(folder / jar.file_name)]
        if missing:
            log.info("Downloading %d of the files of Neo4j and GDS into %s", len(missing), folder)
            # jgo would trust whatever an interrupted download left here.
            shutil.rmtree(folder / "incoming", ignore_errors=True)
            with ThreadPoolExecutor(8) as pool:
                done = pool.map(lambda jar: _download(jar, folder, settings.maven_mirror), missing)
                list(track(done, "downloading", len(missing)))
            shutil.rmtree(folder / "incoming")
    return [folder / jar.file_name for jar in jars]


def _download(jar: Jar, folder: Path, mirror: str | None) -> None:
    from jgo.maven import MavenContext

    maven = MavenContext(
        repo_cache=folder / "incoming",
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=60,
    )
    component = maven.project(jar.group, jar.name).at_version(jar.version)
    try:
        path = component.artifact(classifier=jar.classifier).resolve()
    except (OSError, RuntimeError) as error:
        raise ServerError(
            f"Could not download {jar.file_name}: {error}\n"
            "Try again, or set SWAYGRAPH_MAVEN_MIRROR to a Maven repository that you can reach."
        ) from error
    if not jar.matches(path):
        raise ServerError(
            f"The download of {jar.file_name} has the wrong SHA-256. It was not used."
        )
    path.replace(folder / jar.file_name)
