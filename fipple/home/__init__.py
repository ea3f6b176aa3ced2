"""What lies in the data folder: songs, learners, recordings and plans."""
