merge:
  - paths: ["*.json"]
    rules:
      /at: max
      /v: max
      /low: min
