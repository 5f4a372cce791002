"""Reading a spreadsheet of marks as it comes."""
