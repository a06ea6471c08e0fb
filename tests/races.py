"""Prints the reports in ThreadSanitizer's logs that concern this project, and fails if there are any.

GLib, GStreamer, Cairo and the C library order threads by means that the sanitizer cannot see. So a data race counts
only if our own code makes one of its two accesses.
"""

import re
import sys
from pathlib import Path


def is_ours(access):
    modules = re.findall(r"\(([^()\s]+)\+0x\w+\)", access)
    return "spectral" in next((module for module in modules if not re.match(r"libtsan|libstdc\+\+", module)), "")


def counts(report):
    if "ThreadSanitizer: data race" not in report:
        return bool(re.sub(r"ThreadSanitizer: reported \d+ warnings", "", report).strip())
    return any(is_ours(part) for part in report.split("\n\n") if re.search(r"(?i)(read|write) of size", part))


reports = [report for log in sys.argv[1:] for report in Path(log).read_text().split("=" * 18) if counts(report)]
print(*reports, f"{len(reports)} reports of ThreadSanitizer", sep="\n")
sys.exit(bool(reports))
