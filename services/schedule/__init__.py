"""The calendar: sessions, seats and class changes."""
