"""Fails if a folder includes one that includes it, or a top folder includes one that comes after it."""

import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = ["base", "kernels", "fluid", "codec", "grrt", "bench", "app", "python", "capi"]


def includes_by_folder() -> dict[Path, dict[Path, str]]:
    """For each folder, the others that it includes, each with one line that does."""
    listing = subprocess.run(["git", "ls-files", *LAYERS], check=True, capture_output=True, text=True).stdout
    graph: dict[Path, dict[Path, str]] = defaultdict(dict)
    for path in map(Path, listing.splitlines()):
        text = path.read_text() if path.suffix in (".cpp", ".hpp", ".cu") else ""
        for header in map(Path, re.findall(r'^#include "(.*)"', text, re.MULTILINE)):
            if header.parent != path.parent:
                graph[path.parent][header.parent] = f"{path} includes {header}"
    return graph


def main() -> None:
    graph = includes_by_folder()
    faults = [
        line
        for folder, included in graph.items()
        for other, line in included.items()
        if LAYERS.index(other.parts[0]) > LAYERS.index(folder.parts[0])
    ]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1]
        faults += [graph[folder][other] for other, folder in zip(cycle, cycle[1:], strict=False)]
    if faults:
        sys.exit("These includes point the wrong way, or make a cycle:\n  " + "\n  ".join(faults))


if __name__ == "__main__":
    main()
