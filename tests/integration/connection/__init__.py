"""A package, so that pytest stops the API servers of the fixture `servers` after these tests."""
