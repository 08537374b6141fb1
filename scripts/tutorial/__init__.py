"""The tutorial's exercises."""
