"""What only the Linux application needs: the line between it and the desktop, and its Debian package."""
