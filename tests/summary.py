"""Adds up the JUnit reports in a folder, and fails if no test has passed."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--details", action="store_true", help="also name the failures, and the reasons for skipping")
arguments = parser.parse_args()

counts = Counter()
details = Counter()
for report in arguments.folder.glob("*.xml"):
    for case in ElementTree.parse(report).iter("testcase"):
        children = {child.tag: child for child in case}
        outcome = (
            "failed" if children.keys() & {"failure", "error"} else "skipped" if "skipped" in children else "passed"
        )
        counts[outcome] += 1
        if outcome == "failed":
            details[f"failed: {case.get('classname')}.{case.get('name')}"] += 1
        elif outcome == "skipped":
            # GoogleTest puts the place in the source first.
            details["skipped: " + children["skipped"].get("message", "").strip().rpartition("\n")[2]] += 1
if arguments.details:
    for detail, count in sorted(details.items()):
        print(f"{count:4} {detail}")
print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))
sys.exit(counts["passed"] == 0)
