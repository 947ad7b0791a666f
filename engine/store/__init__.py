"""The workspace on disk: schema, migrations, originals and the audit log."""
