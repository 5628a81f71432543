merge:
  - paths: ["*.json"]
    rules:
      /*: {together: [closed_at, closed_by]}
