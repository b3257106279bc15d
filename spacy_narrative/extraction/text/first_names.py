from ...lang.en.first_names import FIRST_NAMES

__all__ = ["FIRST_NAMES"]
