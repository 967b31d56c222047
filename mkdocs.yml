site_name: confusion
strict: true
use_directory_urls: false # so that site/index.html opens from the disk
theme:
  name: material
  font: false # which would be fetched
markdown_extensions: [tables, pymdownx.superfences, pymdownx.highlight]
validation:
  links:
    anchors: warn
    unrecognized_links: warn
  nav:
    omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true
            extensions: [scripts/site_docstrings.py]
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            docstring_section_style: list
            docstring_options: { warnings: false }
nav:
  - index.md
  - tutorial.md
  - Tasks:
      - audit.md
      - models.md
      - probabilities.md
      - labels.md
      - objects.md
      - samples.md
      - where.md
      - jobs.md
      - production.md
      - engines.md
      - code.md
      - tools.md
      - templates.md
  - Reference:
      - commands.md
      - functions.md
      - metrics.md
      - peers.md
      - input.md
      - result.md
      - statistics.md
      - coverage.md
      - performance.md
      - architecture.md
