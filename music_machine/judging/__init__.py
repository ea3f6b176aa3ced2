"""What was right and wrong in a live take. The judges are a grid: melody or chords, timed or waiting."""
