"""Writes a score as notation: MEI for engraving, ABC and MusicXML."""
