"""Import, enrol, search, compare, issue: every change to a workspace goes through here."""
