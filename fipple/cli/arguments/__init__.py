"""The signatures of the commands. Each imports its body only when it runs, so that --help stays quick."""
