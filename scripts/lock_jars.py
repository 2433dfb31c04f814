"""Print the coordinates and SHA-256 of every jar that the private server runs on.

With the argument `calendar`, print those of the calendar version that the tests also run on.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GDS_PARTS = ["proc", "proc-sysinfo", "opengds-extension", "open-model-catalog"]
ROOTS = {
    "private": [
        ("org.neo4j", "neo4j", "5.26.30"),
        *(("org.neo4j.gds", part, "2.13.9") for part in [*GDS_PARTS, "open-write-services"]),
        ("org.neo4j.client", "neo4j-browser", "5.24.0"),
    ],
    "calendar": [
        ("org.neo4j", "neo4j", "2026.01.3"),
        *(("org.neo4j.gds", part, "2.26.0") for part in GDS_PARTS),
    ],
}
RESOLVED = re.compile(r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(\S+)")


def coordinates(group: str, name: str, version: str) -> str:
    return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"


def resolve(server: str = "private") -> str:
    wanted = "".join(f"<dependency>{coordinates(*root)}</dependency>" for root in ROOTS[server])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{coordinates('swaygraph', 'server', '1')}"
            f"<dependencies>{wanted}</dependencies></project>"
        )
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename=true", "outputFile=list"]
        command = ["mvn", "-q", "-B", "dependency:list", *(f"-D{option}" for option in options)]
        subprocess.run(command, cwd=folder, check=True, stdout=2)
        return Path(folder, "list").read_text()


if __name__ == "__main__":
    listing = resolve(*sys.argv[1:])
    for group, name, classifier, version, path in sorted(RESOLVED.findall(listing)):
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        print(f"{group}:{name}:{version}:{classifier}:{digest}")
