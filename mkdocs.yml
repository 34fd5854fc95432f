site_name: Playout
site_description: Monte Carlo tree search for Python
docs_dir: build/manual # see scripts/stage_manual.py
use_directory_urls: false # so that site/index.html also opens without a server

theme:
  variant: classic
  font: false # the system's fonts, so that nothing is fetched
  icon:
    logo: material/file-tree
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra:
  generator: false
extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options:
              warn_missing_types: false
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - index.md
      - tutorial.md
      - mcts.md
  - Write a game:
      - games.md
      - scripts.md
      - positions.md
      - compiling.md
      - problems.md
      - cards.md
      - adapters.md
  - Search it:
      - search.md
      - viewer.md
      - saving.md
      - services.md
      - costly.md
  - Improve and measure:
      - learning.md
      - networks.md
      - matches.md
      - studies.md
      - clusters.md
  - Built-in games:
      - go.md
      - gtp.md
      - boards.md
  - Look up:
      - reference.md
      - command.md
      - glossary.md
      - benchmarks.md
      - architecture.md
