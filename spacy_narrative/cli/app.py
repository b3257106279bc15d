narrative = None
