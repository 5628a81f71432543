merge:
  - paths: ["*.json"]
    rules:
      /a: ours
      /m: theirs
