"""The workspace on disk: schema, migrations, originals, derived records and the audit log."""
