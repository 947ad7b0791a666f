"""The rules by which the application is packed. installer/linux/accept.sh tries a real build."""

import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pytest

from installer.contents import ROOT, Item, is_unused, is_wanted_qt_plugin, own_files, own_modules, wrongly_excluded
from installer.licences.inventory import REGISTER, CannotDistribute, components
from installer.licences.policy import is_allowed
from installer.linux.desktop import sorted_out


def from_wheel(package, pattern):
    file = next((file for file in files(package) if file.match(pattern)), None) or pytest.skip("not on this platform")
    return Item(file.as_posix(), Path(file.locate()))


@pytest.mark.parametrize(
    ("expression", "allowed"),
    [
        ("MIT", True),
        ("LGPL-3.0-only OR GPL-2.0-only", True),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", True),
        ("(MIT OR GPL-2.0-only) AND Zlib", True),
        ("GPL-2.0-or-later", False),
        ("MIT AND GPL-3.0-only", False),
        ("AGPL-3.0-only", False),
        ("CC-BY-NC-4.0", False),
        ("LicenseRef-Qt-Commercial OR GPL-3.0-only", False),
        ("See the file", False),
        ("", False),
    ],
)
def test_which_licences_are_allowed(expression, allowed):
    assert is_allowed(expression) is allowed


@pytest.mark.parametrize(
    ("package", "pattern", "reason"),
    [
        ("av", "libx264*", "no known licence"),
        ("av", "libavcodec*", "x264 or x265"),
        ("pyside6-addons", "libQt6Charts.so*", "no known licence"),
        ("pyside6-addons", "libQt6VirtualKeyboard.so*", "no known licence"),
        ("reportlab", "DarkGardenMK.pfb", "is under GPL"),
    ],
)
def test_the_gpl_parts_of_our_own_dependencies_stop_a_build(package, pattern, reason, tmp_path):
    with pytest.raises(CannotDistribute, match=reason):
        components([from_wheel(package, pattern)], tmp_path)


def test_a_file_of_unknown_origin_or_a_model_without_credit_stops_a_build(tmp_path):
    for item in Item("notes.txt", tmp_path / "elsewhere/notes.txt"), Item("new.onnx", tmp_path / "work/new.onnx"):
        with pytest.raises(CannotDistribute, match=f"{item.name} has no known licence"):
            components([item], tmp_path / "work")


def test_an_lgpl_module_must_stay_a_file_of_its_own(tmp_path):
    module = from_wheel("python-bidi", "bidi/algorithm.py")
    assert "python-bidi" in [one.name for one in components([module], tmp_path)]
    with pytest.raises(CannotDistribute, match="replaceable"):
        components([Item("bidi.algorithm", module.source)], tmp_path)


def test_every_resource_is_credited_with_the_speech_behind_builtin(system, tmp_path):
    names = {one.name.lower() for one in components(own_files(), tmp_path)}
    assert names >= {*system.card.speech.split(", "), "kokoro-82m", "noto sans"}


def test_the_transcriber_goes_in_with_what_its_wheel_does_not_declare(tmp_path):
    files = ("ctranslate2", "libctranslate2-*"), ("ctranslate2", "libgomp*"), ("safetensors", "*.so")
    held = components([from_wheel(*file) for file in (*files, ("python-docx", "default.docx"))], tmp_path)
    assert {"ctranslate2", "Intel oneMKL and OpenMP", "NVIDIA's CUDA runtime"} <= {one.name for one in held}


def test_the_register_names_texts_that_exist():
    assert [text for part in REGISTER["part"] for text in part.get("texts", ()) if not (ROOT / text).is_file()] == []


def test_modules_that_are_imported_by_name_go_in():
    assert {"engine", "forensic_app.cli.commands.window", "forensic_app.gui.people.view"} <= set(own_modules())


def test_an_excluded_package_that_voxcase_itself_imports_is_noticed():
    warnings = (
        "excluded module named pandas - imported by dask.utils (optional), engine.tables.grids (delayed)\n"
        "excluded module named torch - imported by engine.embedding.campplus (top-level)\n"
        "excluded module named matplotlib - imported by networkx.drawing (delayed)\n"
    )
    assert wrongly_excluded(warnings) == ["pandas"]


def test_qts_plugins_are_chosen_on_every_platform():
    names = ["libqxcb.so", "qwindows.dll", "libqcocoa.dylib", "libqtvirtualkeyboardplugin.so", "ffmpegmediaplugin.dll"]
    assert list(filter(is_wanted_qt_plugin, names)) == names[:3]


def test_the_graphics_and_gpu_libraries_of_windows_wheels_are_left_out():
    names = [r"PySide6\opengl32sw.dll", r"ctranslate2\cudnn64_9.dll", r"PySide6\Qt6OpenGL.dll", "ctranslate2.dll"]
    assert list(filter(is_unused, names)) == names[:2]


def test_only_libraries_that_a_desktop_may_lack_travel():
    needs = {
        "Qt/libQt6Gui.so.6": {"libQt6Core.so.6", "libxcb-cursor.so.0", "libpulse.so.0"},
        "Qt/libQt6Core.so.6": {"libc.so.6"},
        "libxcb-cursor.so.0": {"libxcb-image.so.0"},
        "libxcb-image.so.0": {"libxcb.so.1"},
        "libpulse.so.0": {"libsystemd.so.0"},
        "libsystemd.so.0": set(),
    }
    assert sorted_out(needs, {name for name in needs if "/" not in name}) == (
        {"libxcb-cursor.so.0", "libxcb-image.so.0"},
        {"libc.so.6", "libpulse.so.0", "libxcb.so.1"},
    )


def test_what_is_left_out_is_explained_in_a_sentence():
    script = (
        "from engine.runtime.left_out import explain_what_is_left_out as start; start()\n"
        "from forensic_app.cli.main import main\n"
        "main.command('train')(lambda: __import__('torch.nn')); main(['train'])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert (run.returncode, run.stderr.split(",")[0]) == (1, "Error: This needs PyTorch")
