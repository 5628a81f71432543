merge:
  - paths: ["*.json"]
    rules:
      /v: max
