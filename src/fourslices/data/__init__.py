"""Files that people bring: study files, data, prior tables, batch tables and rosters."""
