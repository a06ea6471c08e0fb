"""Adds up the JUnit reports in a folder, and fails if no test has passed: summary.py FOLDER"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

counts = Counter()
for report in Path(sys.argv[1]).glob("*.xml"):
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        counts["failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"] += 1
print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))
sys.exit(counts["passed"] == 0)
