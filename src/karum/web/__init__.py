"""The workbench as a web page, and its JSON API."""
