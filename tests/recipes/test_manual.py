import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [(page.name, block) for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)]


@pytest.mark.parametrize("block", [block for _, block in COMMANDS], ids=[name for name, _ in COMMANDS])
def test_commands_run(shell, block):
    (shell.folder / "pipelines").symlink_to(ROOT / "pipelines")
    (shell.folder / "build").symlink_to(Path(shell.env["GST_PLUGIN_PATH"].split(":")[0]).parent)
    assert "WARNING" not in shell.run("bash", "-euo", "pipefail", "-c", block).stderr


def same(documented, inspected):
    try:
        return float(documented) == float(inspected)
    except ValueError:
        return documented == inspected


def help_of(listing):
    """The unit and the range that end a property's help, as in "(in Hz: 0 or more)"."""
    found = re.search(r" \((?:in ([^:()]+)(?:: |(?=\))))?([^()]*)\)$", listing.splitlines()[0])
    return [part or "" for part in found.groups()] if found else ["", ""]


# The properties are made from the steps' descriptions, so this holds the page to those.
def test_the_elements_are_those_that_gstreamer_sees(shell):
    sections = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/elements.md").read_text(), re.S | re.M))
    common = sections.pop("Every element that computes")
    assert set(re.findall(r"^  (\w+): ", shell.run("gst-inspect-1.0", "cudaspectral").stdout, re.M)) == set(sections)
    for name, section in sections.items():
        text = section + (common if name.startswith("cuda") else "")
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"^\| `.*", text, re.M)]
        documented = {row[0].strip("`"): row[1:] for row in rows}
        listing = shell.run("gst-inspect-1.0", name).stdout.partition("Element Properties:")[2]
        inspected = dict(re.findall(r"^  ([a-z-]+) *: (.*?)(?=^  [a-z]|\Z)", listing, re.S | re.M))
        assert set(inspected) - {"name", "parent"} == set(documented), name
        for key, (default, unit, limits, meaning) in documented.items():
            found = re.search(r'Default: *(?:\d+, )?"?([^"\s]*)', inspected[key])
            assert not default or same(default.strip("`"), found[1]), (name, key)
            assert [unit, limits] == help_of(inspected[key]), (name, key)
            for choice, explanation in re.findall(r"\(\d+\): (\S+) +- (.*)", inspected[key]):
                assert f"`{choice}`" in default + meaning + (sections["cudaframer"] if key == "window" else ""), (
                    name,
                    choice,
                )
                assert explanation != choice, (name, choice)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
