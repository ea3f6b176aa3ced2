"""Studies on this computer: where they are kept, how they are run, and what is written of them."""
