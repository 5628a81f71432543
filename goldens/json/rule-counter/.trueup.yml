merge:
  - paths: ["*.json"]
    rules:
      /total: counter
