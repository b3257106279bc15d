site_name: spacy_narrative
site_description: Events, characters and story endings for spaCy
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
# Pages are files, so the site also opens from a folder.
use_directory_urls: false
validation:
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
            docstring_options: {warn_missing_types: false}
nav:
  - Start: index.md
  - Tutorials:
      - tutorials/researcher.md
      - tutorials/novel.md
      - tutorials/news.md
      - tutorials/generated.md
  - Use:
      - recipes.md
      - commands.md
      - input.md
      - review.md
      - page.md
      - collection.md
  - Components:
      - components/event_extractor.md
      - components/character_linker.md
      - components/event_linker.md
      - components/verb_embedder.md
      - components/recontextualizer.md
      - components/ending_scorer.md
  - Evidence:
      - comparison.md
      - results.md
      - performance.md
      - data.md
  - Reference:
      - api.md
      - glossary.md
  - Develop:
      - training.md
      - architecture.md
      - contributing.md
