"""What tests must do differently on Windows."""

import ctypes
import os
from contextlib import contextmanager, suppress

import pytest

windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows, or installer/windows/wine.sh")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX's signals, links, limits or permission bits")
UNDER_WINE = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
_DACL = 4


def symlink(target, link):
    """Skips the test where no link can be made: Windows wants a privilege, and Wine 8 only pretends."""
    with suppress(*([OSError] if os.name == "nt" else [])):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("needs symbolic links")


def has_mode(path, mode):
    """Of the permission bits, Windows keeps only whether a file is read-only."""
    return (path.stat().st_mode ^ mode) & (0o200 if os.name == "nt" else 0o777) == 0


@contextmanager
def forbidden_on_windows(folder):
    """Lets everyone read the folder and nobody write to it, by its access list."""
    _set_access(folder, "D:P(A;;GRGX;;;WD)")
    try:
        yield folder
    finally:
        _set_access(folder, "D:P(A;OICI;GA;;;WD)")


def _set_access(path, sddl):
    security, descriptor = ctypes.windll.advapi32, ctypes.c_void_p()
    assert security.ConvertStringSecurityDescriptorToSecurityDescriptorW(sddl, 1, ctypes.byref(descriptor), None)
    assert security.SetFileSecurityW(str(path), _DACL, descriptor)
