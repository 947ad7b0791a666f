"""What the classroom computes. Nothing here opens a workspace or writes a file."""
