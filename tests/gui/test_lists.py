from tests.support.pitch_system import DEE, EVE, record
from tests.support.workbooks import with_hidden_row


def test_hidden_rows_are_shown_before_anyone_is_enrolled_and_ignored_columns_are_named(user, workspace, tmp_path):
    record(tmp_path / "dee.wav", DEE, seed=5)
    record(tmp_path / "eve.wav", EVE, seed=6)
    listed = with_hidden_row(
        tmp_path / "list.xlsx", ["Name", "File", "Officer"], ["Dee", "dee.wav"], ["Eve", "eve.wav"]
    )
    before, notices = {one.name for one in workspace.suspects.page()}, []
    user.desk.noticed.connect(notices.append)
    user.go("Suspects")
    user.click("Enrol a list…")
    user.pick(listed)
    assert user.field("Rows that are hidden").toPlainText() == "row 3: Eve, eve.wav"
    assert not user.button("Go on").isEnabled()
    assert {one.name for one in workspace.suspects.page()} == before
    user.choose("Hidden rows", "Leave them out")
    user.click("Go on")
    assert {one.name for one in workspace.suspects.page()} - before == {"Dee"}
    assert any("ignored: “Officer”" in line for line in notices[-1].details)
