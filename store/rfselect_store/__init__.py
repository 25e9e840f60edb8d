"""What the API and the workers share: settings, the database with every query, and the broker."""
