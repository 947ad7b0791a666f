import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer.bootstrap import LOCK, PYTHONS, ROOT

PINS = [Requirement(line) for line in LOCK.read_text().splitlines() if not line.startswith("#")]


def test_every_line_pins_one_version_and_names_no_address():
    assert [pin for pin in PINS if [clause.operator for clause in pin.specifier] != ["=="]] == []
    assert "://" not in LOCK.read_text()


@pytest.mark.parametrize("python", PYTHONS)
def test_the_lock_meets_every_requirement_of_the_project(python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    environment = {"python_version": python, "python_full_version": f"{python}.0"}

    def applying(requirements):
        return [each for each in requirements if not each.marker or each.marker.evaluate(environment)]

    versions = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in applying(PINS)}
    wanted = applying(map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]))
    unmet = [
        str(requirement)
        for requirement in wanted
        if not (version := versions.get(canonicalize_name(requirement.name))) or version not in requirement.specifier
    ]
    assert unmet == [], "run installer/lock.sh"
