"""A case with a validated comparison is handed over and deleted."""


def test_a_comparison_keeps_its_suspect_and_goes_with_its_case(workspace, call, nora, compare, tmp_path):
    result = compare()
    workspace.drafts.start(result.id)
    workspace.custody.export_case(call.case_id, tmp_path / "case.zip", with_suspects=True)
    assert workspace.custody.erase_case(call.case_id).finished
    assert (workspace.comparisons.all(), workspace.custody.verify().problems) == ([], ())
    workspace.custody.import_case(tmp_path / "case.zip")
    (back,) = workspace.comparisons.all()
    assert (back.suspect_id, back.suspect, back.lr) == (nora.id, nora.name, result.lr)
    assert workspace.custody.verify().problems == ()
