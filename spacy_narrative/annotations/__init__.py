"""What is kept on a Doc: typed records, the views of them, and the extensions."""
