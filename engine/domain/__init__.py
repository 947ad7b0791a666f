"""The frozen types, errors and figure descriptions that everything shares."""
