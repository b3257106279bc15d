"""When and why events happen: their dates, their order, their causes, and the scenes of a story."""
