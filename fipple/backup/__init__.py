"""fipple backup and fipple restore."""
