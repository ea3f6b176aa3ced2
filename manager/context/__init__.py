"""What a teacher is told, and how it is put into words."""
