"""What a stem asks, what an answer says, and whether the answer is right."""
