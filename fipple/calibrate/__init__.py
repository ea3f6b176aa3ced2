"""The steps of fitting and calibrating, which the command line and the stage both lead people through."""
