merge:
  - paths: ["*.json"]
    rules:
      /a: countr
