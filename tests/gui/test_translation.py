import ast
from pathlib import Path

import forensic_app.gui

SHOWN = {"label", "Line", "push", "menu_button", "Column", "command", "notify", "run", "setText", "setAccessibleName"}
NAMES = {"Voxcase", "Cllr", "Cllr-min"}


def calls(*names):
    for path in Path(forensic_app.gui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in names:
                yield node


def test_every_text_to_translate_is_a_literal_that_xgettext_can_extract():
    texts = [call.args[0] for call in calls("tr")] + [text for call in calls("trn") for text in call.args[:2]]
    assert texts
    assert [ast.unparse(text) for text in texts if not isinstance(text, ast.Constant)] == []


def test_no_widget_is_given_words_that_skip_translation():
    given = [call.args[0].value for call in calls(*SHOWN) if call.args and isinstance(call.args[0], ast.Constant)]
    assert {text for text in given if any(map(str.isalpha, text))} <= NAMES
