"""What run.py needs to set Fipple up. It runs before anything is installed, on Python 3.8 or newer."""
