"""From an uploaded file to text, pictures and questions that are not yet in the bank."""
