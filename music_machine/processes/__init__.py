"""Starting, restarting and waiting for the child processes."""
