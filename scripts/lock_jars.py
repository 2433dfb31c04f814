"""Print the coordinates and SHA-256 of every jar that the private server runs on."""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

NEO4J, GDS, BROWSER = "5.26.30", "2.13.9", "5.24.0"
GDS_PARTS = "proc proc-sysinfo opengds-extension open-model-catalog open-write-services"
ROOTS = [
    ("org.neo4j", "neo4j", NEO4J),
    *(("org.neo4j.gds", part, GDS) for part in GDS_PARTS.split()),
    ("org.neo4j.client", "neo4j-browser", BROWSER),
]
RESOLVED = re.compile(r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(\S+)")


def coordinates(group: str, name: str, version: str) -> str:
    return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"


def resolve() -> str:
    wanted = "".join(f"<dependency>{coordinates(*root)}</dependency>" for root in ROOTS)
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
    for group, name, classifier, version, path in sorted(RESOLVED.findall(resolve())):
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        print(f"{group}:{name}:{version}:{classifier}:{digest}")
