"""A model-written story of about 250 words, and sentences that break it."""

DIES = "That winter her uncle Edvard died of a fever, and they buried him behind the chapel."
SMASHED = "In March a storm smashed her little rowing boat to splinters on the rocks."
MOURNS = "The harbour master stood at the front and clapped until his hands were red."
CLAPS = "Her uncle Edvard stood at the front and clapped until his hands were red."
BEFORE = f"""Ingrid grew up on a small island where everyone lived by fishing. She played the fiddle in the evenings, \
and dreamed of playing on the mainland. {DIES} She missed him badly, for he had taught her every tune that she knew.

{SMASHED} She gathered the pieces from the beach and burned them in the stove. For weeks she mended nets for the \
neighbours and saved every coin. The days grew longer, and the gulls came back to the cliffs. Her mother planted \
potatoes in the field behind the house.

In June a letter came from the town across the sound. There was to be a contest for young musicians, with a prize of \
a year at the music school. Ingrid practised until her fingers were sore. Her mother sewed her a blue dress out of \
an old curtain. On the morning of the contest the sea was as flat as glass."""
CROSSES = "She paid the ferryman, and he took her across the sound. It took an hour, and she was in good time."
ROWS = CROSSES.replace("paid the ferryman, and he took her", "untied her little rowing boat, and rowed it")
FERRY = f"""{BEFORE}

{CROSSES} The hall was full. She played the oldest tune of the island, and did not miss a note. {MOURNS} She won the \
prize, and went home to tell her mother."""
