"""How events and work reach their handlers."""
