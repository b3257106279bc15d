"""The linker that needs no encoder: rules on the parse, and a small ranker of antecedents."""
