"""An accompaniment made from a tune's chord names."""
