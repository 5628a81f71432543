merge:
  - paths: ["*.json"]
    rules:
      /m: counter
