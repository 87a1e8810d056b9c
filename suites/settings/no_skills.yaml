description: Each backbone with a library that stays empty.
clients: 3
learn: false
