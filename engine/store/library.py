"""The one door to sqlite-utils and SQLCipher."""

import sys

import sqlcipher3

# sqlite-utils loads pandas, where it is installed, to learn one column type. That would double every command's start.
_hide_pandas = "pandas" not in sys.modules
if _hide_pandas:
    sys.modules["pandas"] = None  # type: ignore[assignment]
try:
    from sqlite_utils import Database, Migrations
finally:
    if _hide_pandas:
        del sys.modules["pandas"]

__all__ = ["Database", "Migrations", "sqlcipher3"]
