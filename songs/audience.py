"""Whether this process's messages are read at a terminal, or on a page of the studio."""

_on_pages = False


def speak_to_pages() -> None:
    """For the studio's processes, whose readers have no command line, settings or files to edit."""
    global _on_pages
    _on_pages = True


def worded(at_a_terminal: str, on_a_page: str) -> str:
    return on_a_page if _on_pages else at_a_terminal
