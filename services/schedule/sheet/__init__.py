"""A timetable in a spreadsheet, as schools keep it, and its import."""
