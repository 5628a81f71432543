merge:
  - paths: ["*.json"]
    rules:
      /entries/*/verdict: {placeholder: [pending]}
