"""The words that name, or fail to name, those who take part in a schema's step."""

SOMEONE = "someone"
REFLEXIVE_ENDINGS = ("self", "selves")
VAGUE_PRONOUNS = frozenset({"that", "this", "which", "what", "who", "whom"})
ARTICLES = frozenset({"a", "an", "the"})
TELLING_NOUNS = frozenset(
    {
        "film",
        "movie",
        "story",
        "tale",
        "plot",
        "scene",
        "narrative",
        "episode",
        "credits",
        "flashback",
        "camera",
        "moral",
    }
)
"""What a summary says of these, as in "the film ends", is no part of the story."""
