generators:
  - output: index.md
    run: [python3, make_index.py]
