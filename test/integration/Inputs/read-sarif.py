"""Prints a SARIF log as a viewer would resolve it. --apply makes its fixes."""

import json
import re
import sys
from pathlib import Path
from urllib.parse import unquote

(run,) = json.loads(Path(sys.argv[1]).read_text())["runs"]


def path_of(artifact):
    uri = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"] + artifact["uri"]
    return Path(unquote(uri.removeprefix("file://"), errors="surrogateescape"))


def split(path, region):
    """The text before, in and after the region."""
    assert run["columnKind"] == "utf16CodeUnits"
    lines = [line.encode("utf-16-le") for line in path.read_text().splitlines(keepends=True)]
    start, end = (
        len(b"".join(lines[: region[f"{side}Line"] - 1])) + 2 * (region[f"{side}Column"] - 1)
        for side in ("start", "end")
    )
    text = b"".join(lines)
    return [part.decode("utf-16-le") for part in (text[:start], text[start:end], text[end:])]


def show(location):
    artifact, region = (location["physicalLocation"][key] for key in ("artifactLocation", "region"))
    return f"{artifact['uri']}:{region['startLine']} {split(path_of(artifact), region)[1]!r}"


help_of = {rule["id"]: rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]}
for rule in run["tool"]["driver"]["rules"]:
    assert not re.search(r"\]\((?!\)|https://)", rule["help"]["markdown"]), "a relative link"
(invocation,) = run["invocations"]
print("successful:", invocation["executionSuccessful"])
for trouble in invocation["toolExecutionNotifications"]:
    print(show(trouble["locations"][0]), trouble["message"]["text"])
for result in run["results"]:
    assert result["ruleId"] in help_of[result["ruleId"]]
    assert result["partialFingerprints"]["xferTidy/v1"]
    assert re.fullmatch("[0-9a-f]+:1", result["partialFingerprints"]["primaryLocationLineHash"])
    print(result["ruleId"], show(result["locations"][0]))
    for step in result["codeFlows"][0]["threadFlows"][0]["locations"]:
        print("  step", show(step["location"]))
    if "--apply" in sys.argv:
        for change in result["fixes"][0]["artifactChanges"]:
            path = path_of(change["artifactLocation"])
            for edit in reversed(change["replacements"]):
                before, _, after = split(path, edit["deletedRegion"])
                path.write_text(before + edit["insertedContent"]["text"] + after)
