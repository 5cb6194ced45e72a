"""What `import roadworthy` offers."""
