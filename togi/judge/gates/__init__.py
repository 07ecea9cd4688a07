"""Gates: external tools, described as data, whose output becomes findings."""
