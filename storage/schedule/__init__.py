"""The one calendar: who is taught, when, in which seat, and the requests to move a seat."""

from storage.schedule import tables as tables  # Importing the package registers its tables.
