"""The steps that project.yml runs."""
