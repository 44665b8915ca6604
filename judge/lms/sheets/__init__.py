"""The teacher's own sheets: rosters and gradebooks, and what goes back to the LMS."""
