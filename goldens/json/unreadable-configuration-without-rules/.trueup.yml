inventory: [
