"""What tales call their people, for retelling a passage as one."""

FIGURES = {
    "m": """king prince miller tailor huntsman soldier peasant giant dwarf shoemaker fisherman youth servant merchant
        shepherd robber innkeeper boy man smith farmer parson cook thief""",
    "f": "queen princess witch maiden girl woman widow bride maid fairy stepmother cook nurse",
}
ADJECTIVES = ("old", "young", "little", "poor", "wicked", "good")
AS_IT = {"he": "it", "she": "it", "him": "it", "his": "its", "himself": "itself", "herself": "itself"}
