"""What a student's Python runs before their program. These modules import nothing of the judge."""
