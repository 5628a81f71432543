merge:
  - paths: ["*.json"]
    rules:
      /tags: set
