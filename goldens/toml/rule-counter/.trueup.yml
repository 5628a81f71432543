merge:
  - paths: ["*.toml"]
    rules:
      /stats/all/runs: counter
