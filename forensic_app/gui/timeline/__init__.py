"""One recording: looking, listening and isolating the target."""
