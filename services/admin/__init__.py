"""Looking after the service: start-up, health, manuals, the demo and backups."""
