"""The window's words. Every string for the user passes through `tr` or `trn`, so that gettext can translate it."""

import gettext
import html
from datetime import datetime

from engine.runtime.folders import RESOURCES

_CATALOGUE = gettext.translation("voxcase", RESOURCES / "locale", fallback=True)


def tr(text: str, /, **fields: object) -> str:
    return _CATALOGUE.gettext(text).format(**fields)


def trn(one: str, many: str, count: int, /, **fields: object) -> str:
    """Returns the form that suits `count`, which is the field `n`."""
    return _CATALOGUE.ngettext(one, many, count).format(n=f"{count:,}", **fields)


def tooltip(text: str) -> str:
    """Qt reads a tooltip as markup whenever it looks like some, so it is always given markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """A menu or button would take an ampersand for a keyboard accelerator."""
    return text.replace("&", "&&")


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
