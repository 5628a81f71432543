merge:
  - paths: ["*.jsonl"]
    rules:
      /*/at: max
