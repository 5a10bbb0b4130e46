"""Checks that each folder of sources is a target that includes only what it links.

The order of the folders is CMake's link graph. Run it from the top of the checkout.
"""

import argparse
import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Graph = dict[Path, set[Path]]

SOURCE_SUFFIXES = {".h", ".cpp", ".def", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def read_links(table: Path) -> Graph:
    """The other folders that each folder's targets link directly."""
    rows = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]
    folder_of = {target: Path(folder) for folder, target, *_ in rows}
    links: Graph = {folder: set() for folder in folder_of.values()}
    for folder, _, *linked in rows:
        links[Path(folder)] |= {folder_of[name] for name in linked if name in folder_of}
    return {folder: others - {folder} for folder, others in links.items()}


def between_trees(links: Graph) -> Graph:
    """The same graph, with each top-level folder as one node."""
    trees: Graph = {}
    for folder, others in links.items():
        tree = Path(*folder.parts[:1])
        trees.setdefault(tree, set()).update({Path(*other.parts[:1]) for other in others} - {tree})
    return trees


def transitive_closure(links: Graph) -> Graph:
    """Each folder reaches itself too. Raises CycleError if there is a circle."""
    reach: Graph = {}
    for folder in graphlib.TopologicalSorter(links).static_order():
        reach[folder] = {folder}.union(*(reach[other] for other in links.get(folder, ())))
    return reach


def included_folders(source: Path) -> Iterator[tuple[int, Path]]:
    """The line of each include that names a folder of the project, and that folder."""
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            beside = source.parent / match[1]
            # A generated header is not in the checkout, but its folder is.
            folder = Path(os.path.normpath(beside if beside.exists() else match[1])).parent
            if folder.parts and folder.is_dir():
                yield number, folder


def violations(links: Graph, trees: list[Path]) -> Iterator[str]:
    try:
        reach = transitive_closure(links)
        transitive_closure(between_trees(links))
    except graphlib.CycleError as circle:
        yield "folders link in a circle: " + ", ".join(sorted(map(str, set(circle.args[1]))))
        return
    sources = sorted(
        path for tree in trees for path in tree.rglob("*")
        if path.suffix in SOURCE_SUFFIXES and "node_modules" not in path.parts
    )
    for source in sources:
        if source.parent not in reach:
            yield f"{source}: {source.parent}/CMakeLists.txt defines no target"
            continue
        for line, folder in included_folders(source):
            if folder not in reach[source.parent]:
                yield f"{source}:{line}: includes from {folder}, which its folder does not link"
    if not sources:
        yield "found no sources"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("links", type=Path, help="the table that CMakeLists.txt writes")
    parser.add_argument("trees", type=Path, nargs="+", help="the top-level folders to check")
    options = parser.parse_args()
    found = list(violations(read_links(options.links), options.trees))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
