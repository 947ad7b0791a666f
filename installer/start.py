"""The packaged application's first script."""

import os
import sys

from engine.runtime.left_out import explain_what_is_left_out
from forensic_app.cli.main import main

if sys.platform == "linux":  # the loader has read it; a PDF viewer that Voxcase starts must not get our libraries
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
explain_what_is_left_out()
main(prog_name="voxcase")
