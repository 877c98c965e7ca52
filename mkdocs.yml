site_name: maskgauge
site_dir: build/site
strict: true
exclude_docs: |
  /api.py
  __pycache__
theme: readthedocs
hooks: [docs/api.py]
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            docstring_options: {warn_missing_types: false}
nav:
  - index.md
  - Scores: [scores.md, laplace.md, soft-masks.md, experiments.md]
  - Arrays: [python.md, training.md, api.md]
  - Files: [files.md, values.md, pairing.md, formats.md, video.md, annotations.md]
  - Benchmarks: [protocols.md, classes.md, instances.md, detections.md, migrating.md]
  - Pipelines: [comparing.md, breakdowns.md, reports.md, gates.md, runs.md]
  - Without a reference: [shape-filter.md, gain-filter.md, monitor.md, contrast.md, expected-error.md]
  - Embedding: [cpp.md, c.md, reliability.md]
  - The project: [performance.md, architecture.md]
