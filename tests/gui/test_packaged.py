from engine.systems import transfer
from engine.systems.catalogue import installed_systems
from forensic_app.gui import setup


def test_without_torch_the_window_offers_an_import_and_no_download(open_window, monkeypatch, tmp_path):
    asked = []

    def import_system(path, models):
        asked.append(path)
        return transfer.ImportedSystem(installed_systems(models)[0], "", True, False)

    monkeypatch.setattr(setup, "lacks", lambda package: True)
    monkeypatch.setattr(transfer, "import_system", import_system)
    (file := tmp_path / "campplus.zip").touch()
    user = open_window()
    user.click("Install campplus…")
    user.click("Import a system…")
    user.pick(file)
    assert asked == [file]
    assert "is installed" in user.text
