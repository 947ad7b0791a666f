"""Light and dark colours. Voices take Okabe and Ito's colour-blind-safe ones, and colour is never the only sign."""

from dataclasses import asdict, dataclass
from string import Template
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from forensic_app.gui.text import tr


@dataclass(frozen=True, slots=True)
class Colours:
    window: str
    panel: str
    side: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    chosen: str
    contrast: str
    """The accent's opposite: different speakers, pitch."""
    warning: str
    problem: str


LIGHT = Colours(
    window="#f5f6f8",
    panel="#ffffff",
    side="#e9ecf1",
    line="#cdd3dc",
    text="#1b2129",
    muted="#535e6d",
    faint="#929aa6",
    accent="#0b62a4",
    on_accent="#ffffff",
    chosen="#d3e5f6",
    contrast="#b85400",
    warning="#fdf0c8",
    problem="#fbdfdb",
)
DARK = Colours(
    window="#1d2127",
    panel="#14171c",
    side="#262b33",
    line="#3c434e",
    text="#e5e9ef",
    muted="#a6afbc",
    faint="#6b7482",
    accent="#62b0ee",
    on_accent="#0b1722",
    chosen="#24425e",
    contrast="#f0a23c",
    warning="#4a3d14",
    problem="#552623",
)
THEMES = {"system": tr("As the desktop"), "light": tr("Light"), "dark": tr("Dark")}
_VOICES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800")

_STYLE = Template("""
QLabel[kind=title] { font-size: ${title}pt; font-weight: 600; }
QLabel[kind=heading] { font-weight: 600; }
QLabel[kind=muted] { color: $muted; }
QLabel[kind=warning], QFrame[kind=notice] { background: $warning; border-radius: 4px; }
QLabel[kind=warning] { padding: 5px 8px; }
QFrame[kind=done] { background: $chosen; border-radius: 4px; }
QFrame[kind=problem] { background: $problem; border-radius: 4px; }
QFrame[kind=card] { background: $panel; border: 1px solid $line; border-radius: 4px; }
QFrame[kind=side], QStatusBar { background: $side; }
QStatusBar::item { border: none; }
QListWidget[kind=views] { background: transparent; border: none; outline: none; }
QListWidget[kind=views]::item { padding: 0 8px; border-radius: 4px; border: 1px solid transparent; }
QListWidget[kind=views]::item:hover { background: $chosen; }
QListWidget[kind=views]::item:selected { background: $accent; color: $on_accent; }
QListWidget[kind=views]::item:focus { border-color: $text; }
QPushButton { padding: 5px 12px; background: $panel; border: 1px solid $line; border-radius: 4px; }
QPushButton:hover, QPushButton:checked { background: $chosen; }
QPushButton:focus { border-color: $accent; }
QPushButton[kind=primary] { background: $accent; border-color: $accent; color: $on_accent; font-weight: 600; }
QPushButton[kind=primary]:focus { border-color: $text; }
QPushButton[kind=menu] { padding-right: 22px; }
QPushButton::menu-indicator { subcontrol-position: right center; right: 7px; }
QPushButton:disabled { background: $window; border-color: $line; color: $faint; }
QPushButton[kind=link] { background: transparent; border-color: transparent; color: $accent; padding: 2px 6px; }
QPushButton[kind=link]:focus { border-color: $accent; }
QLineEdit { padding: 4px; background: $panel; border: 1px solid $line; border-radius: 4px; }
QPlainTextEdit { background: $panel; border: 1px solid $line; border-radius: 4px; }
QLineEdit:focus, QPlainTextEdit:focus { border-color: $accent; }
QTabBar::tab { padding: 5px 12px; color: $muted; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $text; border-color: $accent; }
QTabBar::tab:selected:focus { background: $chosen; }
QCheckBox::indicator:unchecked { background: $panel; border: 1px solid $faint; border-radius: 2px; }
QRadioButton::indicator { width: 12px; height: 12px; background: $panel; border: 1px solid $muted; border-radius: 7px; }
QRadioButton::indicator:checked { background: $accent; border-color: $text; }
QProgressBar { background: $panel; border: 1px solid $line; border-radius: 3px; }
QProgressBar::chunk { background: $accent; }
QScrollBar { background: $window; }
QScrollBar:horizontal { height: 14px; }
QScrollBar:vertical { width: 14px; }
QScrollBar::handle { background: $faint; border-radius: 4px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QTableView { border: 1px solid $line; }
QTableView::item { padding: 0 4px; }
QTableView::item:selected { background: $chosen; color: $text; }
QTableView:focus { border-color: $accent; }
QHeaderView::section { background: $window; color: $muted; padding: 4px 6px; }
QHeaderView::section { border: none; border-bottom: 1px solid $line; }
QSplitter::handle { background: $window; }
""")


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def voice_colour(position: int) -> QColor:
    return QColor(_VOICES[position % len(_VOICES)])


def tint(colour: QColor | str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


def apply_theme(name: str) -> None:
    app = cast(QApplication, QApplication.instance())
    is_dark = name == "dark" or (name != "light" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    theme, role = DARK if is_dark else LIGHT, QPalette.ColorRole
    palette = QPalette(QColor(theme.window))
    inks = [role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText]
    for roles, colour in (
        (inks, theme.text),
        ([role.Base, role.Button, role.ToolTipBase], theme.panel),
        ([role.Highlight], theme.chosen),
        ([role.Accent, role.Link], theme.accent),
        ([role.PlaceholderText], theme.muted),
        ([role.Dark], theme.side),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for ink in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, ink, QColor(theme.faint))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(_STYLE.substitute(asdict(theme), title=round(app.font().pointSizeF() * 1.5)))
