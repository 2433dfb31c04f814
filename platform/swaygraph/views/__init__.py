"""The published answers, for people and for other tools."""

REPORT_PEOPLE = 10_000
