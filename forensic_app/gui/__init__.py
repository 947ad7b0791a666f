"""The window: it shows state and passes on intent."""
