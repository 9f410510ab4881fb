"""What `status` and `scorecard` show."""
