"""Bundle the parts of D3 that the report uses, with their licences. It needs npm.

To update, change the versions here and run `make vendor`.
"""

import re
import subprocess
import tempfile
from pathlib import Path

D3, ESBUILD = "7.9.2", "0.28.2"
PAGE = Path(__file__).resolve().parents[1] / "platform/swaygraph/views/page"


def bundle(folder: Path) -> tuple[str, str]:
    """The minified script, and the licence of each package that went into it."""
    used = {n for js in PAGE.glob("*.js") for n in re.findall(r"\bd3\s*\.(\w+)", js.read_text())}
    (folder / "entry.js").write_text(f"export {{ {', '.join(sorted(used))} }} from 'd3';")
    (folder / "package.json").write_text("{}")
    subprocess.run(["npm", "install", f"d3@{D3}", f"esbuild@{ESBUILD}"], cwd=folder, check=True)

    def build(*options: str) -> str:
        command = ["npx", "esbuild", "entry.js", "--bundle", "--global-name=d3", *options]
        return subprocess.check_output(command, cwd=folder, text=True)

    packages = sorted({"d3", *re.findall(r"// node_modules/([\w-]+)/", build())})
    licences = [(folder / "node_modules" / name / "LICENSE").read_text() for name in packages]
    notices = (f"{name}\n\n{text}" for name, text in zip(packages, licences, strict=True))
    return f"/* D3 {D3} */\n{build('--minify')}", "\n".join(notices)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        script, licences = bundle(Path(scratch))
    (PAGE / "vendor").mkdir(exist_ok=True)
    (PAGE / "vendor/d3.min.js").write_text(script, encoding="utf-8")
    (PAGE / "vendor/LICENSES.txt").write_text(licences, encoding="utf-8")
