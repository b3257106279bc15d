"""The shape of a text: its tidy copy, paragraphs, headings and quotations."""
