"""The link to Fipple's own firmware. docs/protocol.md is its specification."""
