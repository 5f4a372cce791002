"""Senior maths. A question is what is given and what is asked, whether its stem or a check says so."""
