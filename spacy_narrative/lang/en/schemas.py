"""The words that name, or fail to name, those who take part in a schema's step."""

SOMEONE = "someone"
REFLEXIVE_ENDINGS = ("self", "selves")
VAGUE_PRONOUNS = frozenset({"that", "this", "which", "what", "who", "whom"})
