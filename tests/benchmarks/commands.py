"""Times the workspace's commands, small and large: python -m tests.benchmarks.commands CACHE_FOLDER [10 5000]

Each number is how many suspects the workspace holds, and how many calls its case. Times are of the whole process.
"""

import os
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tabulate import tabulate

from engine.casework.workspace import Workspace
from engine.runtime.folders import RESOURCES
from tests.benchmarks.common import measured
from tests.benchmarks.grown_workspace import grown

SCRIPT = """
--help
cases list
exhibits list
exhibits show call-1.wav
exhibits note call-1.wav Heard
exhibits recurring Heron
suspects list
suspects show person-1
suspects update person-1 --reference C-1
suspects merge person-2 person-3 --yes
suspects overdue
suspects remove person-4 --yes
enrol Kit {demo}/interviews/synthetic-kit-inventry.opus
import {demo}/calls/synthetic-tax-refund.wav --case Lark
search --case Lark --report lark.pdf --examiner Hale
voices exclude synthetic-tax-refund.wav 1 2 --reason Cough
voices undo synthetic-tax-refund.wav
voices wav synthetic-tax-refund.wav V1 voice.wav
voices export synthetic-tax-refund.wav turns.rttm
search --case Heron
searches
leads Heron
link Heron
links show Heron
links reject call-1.wav V1 call-2.wav V1
links search call-3.wav V1
links export Heron links.csv
links export Heron links.pdf
links keep call-3.wav V1
populations list
validations list
comparisons list
compare synthetic-bank-security.wav "Caspar Feignwell"
drafts start {comparison}
reports list
reports save {report} copy.pdf
bundle export {report} bundle.zip
audit --last 20
verify
backup backup.zip
cases export Heron heron.zip
exhibits remove call-4.wav --yes
"""
LINES = SCRIPT.strip().splitlines()


def timed(home):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"VOXCASE_HOME": str(shutil.copytree(home, Path(scratch, "home"))), "VOXCASE_SYSTEM": "builtin"}
        with Workspace() as workspace:
            ids = {"comparison": workspace.comparisons.all()[0].id, "report": workspace.reports.all()[0].number}
        for line in LINES:
            words = [word.format(demo=RESOURCES / "demo", **ids) for word in shlex.split(line)]
            print(f"{(wall_s := measured(*words)[0]):6.2f} s  {line}", file=sys.stderr, flush=True)
            yield f"{wall_s:.2f}"


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[2:]] or [10, 5000]
    columns = [list(timed(grown(Path(sys.argv[1], str(size)).resolve(), size))) for size in sizes]
    print(tabulate(zip(LINES, *columns, strict=True), ["Command", *sizes], "github", disable_numparse=True))
