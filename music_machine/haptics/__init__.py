"""When and how the gloves push."""
