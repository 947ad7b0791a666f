"""Who owns each file of the packaged application, whether it may be passed on, and the notices that go with it."""
