"""The built-in teacher: rules and a small classifier, with no language model."""
