"""Real servers, repositories and runners for the tests."""
