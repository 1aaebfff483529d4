COUNTS_BITS: bool
HAS_VNNI: bool

def levels() -> list[str]: ...
