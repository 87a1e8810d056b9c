description: Each backbone with its office's true handbook. It shows what is lost in carrying rules out.
clients: 3
learn: false
handbook: true
