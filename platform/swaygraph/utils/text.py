"""Bytes as text."""


def decoded(content: bytes, encoding: str = "cp1252") -> str:
    """UTF-8, or UTF-16 with its byte-order mark, or else `encoding`. Raises ValueError if none."""
    from charset_normalizer import from_bytes

    # Ids are not prose. Judged by how a sample of it reads, some UTF-8 would be taken for cp1252.
    found = from_bytes(
        content,
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", encoding],
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise ValueError(f"it is not UTF-8, UTF-16 or {encoding} text. Save it as UTF-8.")
    return str(found)
