"""The pages on which a teacher checks what the agent did."""
