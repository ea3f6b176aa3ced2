"""What is to be played: the score model, importers, arranging and the built-in tunes."""
