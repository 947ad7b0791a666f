"""What stands behind the results: reports, systems and the audit log."""
