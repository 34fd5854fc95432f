"""Running a game whose every call is paid for."""
