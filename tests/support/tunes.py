from songs.built_in import in_book_order


def first_tunes():
    """The first 27 built-in tunes, by grade. Measurements use these, so that a new song moves no figure."""
    return sorted(in_book_order()[:27], key=lambda entry: entry.grade)
