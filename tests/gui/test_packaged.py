from engine.systems import install, transfer
from engine.systems.catalogue import installed_systems
from forensic_app.gui import setup


def test_without_torch_the_window_offers_the_system_that_needs_none_and_an_import(open_window, monkeypatch, tmp_path):
    asked = []

    def import_system(path, models):
        asked.append(path)
        return transfer.ImportedSystem(installed_systems(models)[0], "", True, False)

    monkeypatch.setattr(setup, "lacks", lambda package: True)
    monkeypatch.setattr(transfer, "import_system", import_system)
    monkeypatch.setattr(install, "install_system", lambda name, *_: asked.append(name) or installed_systems()[0])
    (file := tmp_path / "campplus.zip").touch()
    user = open_window()
    user.click("Install wespeaker-resnet34…")
    user.click("Download and install")
    user.go("Systems")
    assert "Install campplus" not in user.text
    user.menu("More", "Import a system…")
    user.pick(file)
    assert asked == ["wespeaker-resnet34", file]
    assert "is installed" in user.text
