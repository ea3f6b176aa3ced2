"""From the teacher's text to sound."""
