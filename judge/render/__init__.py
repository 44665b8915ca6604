"""Internal. Turns results and problems into terminal text, JSON, sheets and pages."""
