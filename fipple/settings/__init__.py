"""What the environment and the command line ask for."""
